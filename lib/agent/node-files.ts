// The files and flags of a real node, as a profile names them.
import { split } from 'shlex';
import type { TomlTable } from 'smol-toml';
import { z } from 'zod';
import { readText, readToml, yamlIn } from './user-files.ts';

const KUBELET_API = 'kubelet.config.k8s.io/v1beta1';

const kubeletConfigSchema = z.looseObject({
  kind: z.literal(
    'KubeletConfiguration',
    'It has no "kind: KubeletConfiguration". On a kubeadm node the file is /var/lib/kubelet/config.yaml.',
  ),
});

/** The node's file, or the answer of the kubelet's `/configz`. */
export function readKubeletConfig(file: string): Record<string, unknown> {
  const { kubeletconfig, ...given } = readKubeletDropIn(file);
  const config = kubeletconfig ? { kind: 'KubeletConfiguration', apiVersion: KUBELET_API, ...kubeletconfig } : given;
  const { error } = kubeletConfigSchema.safeParse(config);
  if (error) throw new Error(error.issues[0]!.message);
  return config;
}

export function readKubeletDropIn(file: string): Record<string, unknown> {
  return kubeletSettingsIn(readText(file));
}

export function kubeletSettingsIn(text: string): Record<string, unknown> {
  // The kubelet's own parser reads YAML 1.1, where yes and no are booleans.
  const { value } = yamlIn(text, 'yaml-1.1');
  if (value && (typeof value !== 'object' || Array.isArray(value)))
    throw new Error('It is not a mapping with "kind: KubeletConfiguration".');
  try {
    return JSON.parse(JSON.stringify(value || {})) as Record<string, unknown>;
  } catch {
    throw new Error('It has an alias within its own anchor.');
  }
}

export function readContainerdConfig(file: string): TomlTable {
  const config = readToml(file);
  if ([config.disabled_plugins].flat().some((plugin) => typeof plugin === 'string' && /(^|\.)cri($|\.)/.test(plugin)))
    throw new Error('Its disabled_plugins has the CRI, which the kubelet needs.');
  const advice = 'On the node, containerd config dump writes the whole configuration in one version.';
  if (typeof config.version !== 'bigint' || config.version < 2n)
    throw new Error(`It has no "version = 2", or a later one. ${advice}`);
  if (config.version === 2n && Object.keys(config.plugins ?? {}).some((plugin) => plugin.startsWith('io.containerd.cri.v1.')))
    throw new Error(`It has "version = 2", and tables of version 3. ${advice}`);
  return config;
}

/** Each as `--name` or `--name=value`, though the value may have been a word of its own. */
export function parseFlags(given: string | string[]): string[] {
  // A line of kubeadm-flags.env is one word to the shell, as in ARGS="--a --b".
  const words = [given]
    .flat()
    .flatMap(splitLine)
    .map((word) => word.replace(/^[A-Z_]+=(?=-)/, ''))
    .flatMap((word) => (word.includes(' --') ? splitLine(word) : word));
  const flags: string[] = [];
  for (const [index, word] of words.entries()) {
    if (/^--?[a-z]/.test(word)) flags.push(word.replace(/^--?([^=]*)/, (_all, name: string) => `--${name.replaceAll('_', '-')}`));
    else if (flags.at(-1)?.includes('=') === false) flags.push(`${flags.pop()}=${word}`);
    else throw new Error(`Word ${index + 1} is no flag. Write each as --name=value.`);
  }
  return flags;
}

/** Of a flag that is given twice, a program takes the last. */
export function flagValue(flags: string[] = [], name: string): string | undefined {
  return flags.findLast((flag) => flag.startsWith(`--${name}=`))?.slice(name.length + 3);
}

function splitLine(line: string): string[] {
  try {
    return split(line);
  } catch {
    throw new Error('It has a quote that is not closed.');
  }
}
