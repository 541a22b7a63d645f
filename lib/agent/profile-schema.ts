import { z } from 'zod';
import { SANDBOX_IMAGE_LOADS, VERSION } from './agent.ts';

// A profile's scalars are all read as text. Where an editor sees another type, `meta` says so.
const version = z
  .string()
  .regex(VERSION, "Expected a version such as 1.31.4 or v1.31.4+k3s1. For a pre-release, give the program's path")
  .meta({ type: ['string', 'number'] });
const flag = z.stringbool({ truthy: ['true'], falsy: ['false'], error: 'Expected true or false' }).meta({ type: 'boolean' });
const path = (of: string): z.ZodOptional<z.ZodString> => z.string().min(1).optional().describe(`${of}, from this file's folder`);
const onNode = z.string().startsWith('/', 'Expected a full path on the node');

export const profileSchema = z
  .strictObject({
    kubelet: z
      .strictObject({
        version: version.optional().describe('A release. 1.31 is the newest of its line'),
        path: path('A kubelet, or a script that runs one'),
        config: path('A KubeletConfiguration, or the answer of /configz'),
        flags: z
          .union([z.array(z.string()), z.string()], 'Expected a list of flags, or one line of them')
          .optional()
          .describe('More flags, as a list or as one line'),
        featureGates: z.record(z.string(), flag).optional().describe("Added to those of the kubelet's config"),
      })
      .refine(({ version, path }) => version === undefined || path === undefined, 'Give either a version or a path')
      .optional(),
    runtime: z
      .strictObject({
        name: z.enum(['containerd', 'docker']).default('containerd'),
        version: version.optional(),
        path: path('A containerd or a crio'),
        oci: z
          .enum(['runc', 'crun', 'runsc'])
          .optional()
          .describe("What containerd runs containers with. crun and gVisor's runsc are this machine's"),
        config: path("containerd's config.toml, of version 2 or later"),
        configInRoot: onNode.optional().describe('The path of config.toml on the node. By default /etc/containerd/config.toml'),
      })
      .refine(
        ({ name, version, path }) => path === undefined || (name === 'containerd' && !version),
        'A path is for containerd or CRI-O, with no version',
      )
      .optional(),
    controlPlane: z.strictObject({ version }).optional().describe("By default the kubelet's version"),
    sandboxImage: z
      .strictObject({ load: z.enum(SANDBOX_IMAGE_LOADS).describe('How the pause image reaches the node') })
      .optional(),
    setup: path('A script that runs on the node before the kubelet starts'),
    root: path("A folder that mirrors the node's filesystem"),
    absent: z.array(z.string()).optional().describe('Files that the configuration names, and that the real node lacks too'),
    leaveOut: z
      .array(
        z
          .string()
          .regex(/^(--|kubelet\.|containerd\.)\S+$|\//, "Expected --flag, kubelet.FIELD, containerd.KEY or a file's path"),
      )
      .optional()
      .describe('Settings and files to go without, such as --pod-sysctls, kubelet.reservedMemory or /usr/sbin/runc'),
    withheld: z
      .array(z.string())
      .optional()
      .describe(
        'What podproof capture did not take, since it may hold a credential. Each must be in leaveOut too, or nothing runs',
      ),
  })
  .meta({ title: 'podproof agent profile' });

export type Profile = z.infer<typeof profileSchema>;

/** The text of `clusters/profile.schema.json`, for editors. */
export function profileJsonSchema(): string {
  return `${JSON.stringify(z.toJSONSchema(profileSchema, { io: 'input', target: 'draft-7' }), null, 2)}\n`;
}

/** The keys that may stand in the mapping at this path. */
export function keysAt(path: PropertyKey[]): string[] {
  const [section] = path as [keyof Profile | undefined];
  const mapping = section === undefined ? profileSchema : profileSchema.shape[section].unwrap();
  return mapping instanceof z.ZodObject ? Object.keys(mapping.shape) : [];
}
