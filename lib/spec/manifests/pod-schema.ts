// The parts of a pod that podproof reads. The API server judges what it passes on.
import { z } from 'zod';

const MAX_CONTAINERS = 50;
/** Far above what a probe or a grace period has, and short enough that a run ends. */
const MAX_SECONDS = 86_400;

const name = z.string().regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, 'Expected a name of small letters, digits and hyphens');
const seconds = z.int().min(0).max(MAX_SECONDS).optional();
const port = z.union([z.int().min(1).max(65_535), z.string()], "Expected a port's number or name");
const list = <Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodArray<Item>> => z.array(item).optional();
const quantity = z.coerce
  .string()
  .regex(/^\+?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$/, 'Expected a quantity, such as 100m or 64Mi');
const amounts = z.record(z.string(), quantity).optional();
const resources = z.looseObject({ requests: amounts, limits: amounts }).optional();

const handler = z.looseObject({
  exec: z.looseObject({ command: list(z.coerce.string()) }).optional(),
  httpGet: z.looseObject({ port }).optional(),
  tcpSocket: z.looseObject({ port }).optional(),
  grpc: z.looseObject({ port }).optional(),
  sleep: z.looseObject({ seconds }).optional(),
});
const probe = handler
  .extend({
    initialDelaySeconds: seconds,
    periodSeconds: seconds,
    timeoutSeconds: seconds,
    successThreshold: seconds,
    failureThreshold: seconds,
  })
  .optional();

const container = z.looseObject({
  name,
  resources,
  env: list(z.looseObject({ name: z.string(), value: z.coerce.string().optional() })),
  envFrom: list(z.looseObject({})),
  ports: list(z.looseObject({})),
  volumeMounts: list(z.looseObject({ name: z.string(), mountPath: z.string() })),
  startupProbe: probe,
  readinessProbe: probe,
  livenessProbe: probe,
  lifecycle: z.looseObject({ postStart: handler.optional(), preStop: handler.optional() }).optional(),
  securityContext: z
    .looseObject({ capabilities: z.looseObject({ add: list(z.string()), drop: list(z.string()) }).optional() })
    .optional(),
});

export const podSpecSchema = z.looseObject({
  containers: z.array(container).min(1).max(MAX_CONTAINERS),
  initContainers: z.array(container).max(MAX_CONTAINERS).optional(),
  volumes: list(z.looseObject({ name, projected: z.looseObject({ sources: list(z.looseObject({})) }).optional() })),
  restartPolicy: z.enum(['Always', 'OnFailure', 'Never']).optional(),
  terminationGracePeriodSeconds: seconds,
  resources,
  securityContext: z.looseObject({}).optional(),
});
