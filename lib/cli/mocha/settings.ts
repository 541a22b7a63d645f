// mocha takes no flags of podproof's, so those of `podproof run` come from the environment and from a file. Whatever is not
// understood is refused: to pass over it would test the reference in place of the user's agent, and that passes.
import { dirname, relative, resolve } from 'node:path';
import didYouMean from 'didyoumean2';
import { kubeletText, parseKubelet, parseRuntime, runtimeText, versionIn } from '../../agent/agent.ts';
import { shippedProfiles } from '../../agent/profile.ts';
import { buildProgram } from '../program.ts';
import { messageOf, UsageError } from '../../errors.ts';
import type { RunOptions } from '../options.ts';
import { findConfigFile, readConfigFile } from './config-file.ts';

export interface Settings {
  options: RunOptions & { timeScale?: number };
  /** The variables and the file that they came from. */
  sources: string[];
}

type Resolve = (text: string, base: string) => string;

const asItIs: Resolve = (text) => text;
const asPath: Resolve = (text, base) => resolve(base, text);
const asProfile: Resolve = (text, base) => (shippedProfiles().includes(text) ? text : resolve(base, text));

/** The options of `run` that can be set, each with the way to make a path in its value independent of the working folder. */
const SETTINGS = {
  kubelet: (text, base) => kubeletText(parseKubelet(text, base)),
  runtime: (text, base) => runtimeText(parseRuntime(text, base)),
  agent: asProfile,
  nodeImage: asItIs,
  reference: (text, base) => (text === 'none' || versionIn(text) ? text : asProfile(text, base)),
  provider: asItIs,
  privateEngine: asItIs,
  buildImages: asItIs,
  kubeconfig: asPath,
  context: asItIs,
  node: asItIs,
  image: asItIs,
  strict: asItIs,
  failOn: asItIs,
  repeat: asItIs,
  timeScale: asItIs,
  out: asPath,
} satisfies Partial<Record<keyof Settings['options'], Resolve>>;

type Key = keyof typeof SETTINGS;

export const KEYS = Object.keys(SETTINGS) as Key[];

const CONFIG_VARIABLE = 'PODPROOF_CONFIG';
/** Every command reads these, in lib/agent/programs. */
const OTHER_VARIABLES = ['PODPROOF_CACHE', 'PODPROOF_MIRROR', 'PODPROOF_DEBIAN_MIRROR', 'PODPROOF_DEBIAN_KEYRING'];
export const VARIABLES = [...KEYS.map(variableOf), CONFIG_VARIABLE, ...OTHER_VARIABLES];

const SWITCH = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));

/** A value as the user wrote it. */
interface Given {
  key: Key;
  text: string | undefined;
  /** Where it was written, for an error. */
  place: string;
  /** The folder that its path starts from. */
  base: string;
}

export function variableOf(key: Key): string {
  return `PODPROOF_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

export function readSettings(env: NodeJS.ProcessEnv = process.env, cwd = process.cwd()): Settings {
  const variables = fromEnvironment(env, cwd);
  const named = env[CONFIG_VARIABLE];
  if (named === '') throw new UsageError(`${CONFIG_VARIABLE}: It is empty. Give it a file, or unset it.`);
  const file = named === undefined ? findConfigFile(cwd) : resolve(cwd, named);
  const entries = file === undefined ? [] : fromFile(file).filter(({ key }) => !variables.some((each) => each.key === key));

  const values = Object.fromEntries([...entries, ...variables].map((given) => [given.key, valueOf(given)]));
  return {
    options: { provider: 'auto', out: resolve(cwd, 'reports/mocha'), ...values },
    sources: [...variables.map(({ place }) => place), ...(file === undefined ? [] : [relative(cwd, file)])],
  };
}

function fromEnvironment(env: NodeJS.ProcessEnv, base: string): Given[] {
  const unknown = Object.keys(env).find((name) => /^podproof_/i.test(name) && !VARIABLES.includes(name));
  if (unknown !== undefined) throw new UsageError(`podproof has no variable ${unknown}. ${adviceOn(unknown, VARIABLES)}`);
  return KEYS.map((key) => ({ key, text: env[variableOf(key)], place: variableOf(key), base })).filter(
    ({ text }) => text !== undefined,
  );
}

function fromFile(file: string): Given[] {
  return readConfigFile(file).map(({ key, text, line }) => {
    const place = `${file}, line ${line}`;
    if (!Object.hasOwn(SETTINGS, key))
      throw new UsageError(`${place}: There is no key "${key.slice(0, 40)}". ${adviceOn(key, KEYS)}`);
    return { key: key as Key, text, place: `${place}, ${key}`, base: dirname(file) };
  });
}

function adviceOn(name: string, names: string[]): string {
  const bare = (text: string): string => text.replace(/^podproof_/i, '');
  // Their common prefix alone would make any two variables alike.
  const nearest = didYouMean(bare(name), names.map(bare));
  return nearest ? `Did you mean ${names.find((each) => bare(each) === nearest)}?` : `There are ${names.join(', ')}.`;
}

/** By the parser of the flag that the setting stands for. */
function valueOf({ key, text, place, base }: Given): unknown {
  const run = buildProgram().commands.find((command) => command.name() === 'run')!;
  const flag = run.options.find((option) => option.attributeName() === key)!;
  try {
    if (text === undefined) throw new Error("Expected one value. A node's configuration goes in a profile, which agent names.");
    if (text.trim() === '') throw new Error('It is empty. Give it a value, or leave it out.');
    if (!flag.isBoolean()) return flag.parseArg ? flag.parseArg<unknown>(text, undefined) : SETTINGS[key](text, base);
    const on = SWITCH.get(text.toLowerCase());
    if (on === undefined) throw new Error('Give true or false.');
    // A switch that is off is a flag that was not given.
    return on || undefined;
  } catch (error) {
    throw new UsageError(`${place}: ${messageOf(error)}`);
  }
}
