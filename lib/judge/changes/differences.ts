import type { Facts } from './facts.ts';
import { isLeftOut } from './left-out.ts';

/** One place in which a pod's facts differ between the two sides. A value is JSON, or `ABSENT`. */
export interface Difference {
  /** Such as `status.conditions[Ready].reason`. */
  field: string;
  agent: string;
  reference: string;
}

export const ABSENT = 'absent';
const LONGEST_VALUE = 400;

/** A part that only one side has is one difference, however much it holds. */
export function differencesOf(agent: Facts, reference: Facts, field = ''): Difference[] {
  if (isLeftOut(field)) return [];
  if (typeof agent === 'object' && typeof reference === 'object') {
    const keys = new Set([...Object.keys(agent), ...Object.keys(reference)]);
    return [...keys].flatMap((key) => differencesOf(partOf(agent, key), partOf(reference, key), within(field, key)));
  }
  if (agent === reference) return [];
  // A field that is new to the items of a list is new to them all.
  const isOfAll = (agent === undefined || reference === undefined) && !field.endsWith(']');
  return [
    {
      field: isOfAll ? field.replace(/\[.*?\]/g, '[]') : field,
      agent: textOf(agent, field),
      reference: textOf(reference, field),
    },
  ];
}

function partOf(facts: Record<string, Facts>, key: string): Facts {
  return Object.hasOwn(facts, key) ? facts[key] : undefined;
}

function within(field: string, key: string): string {
  if (key.startsWith('{')) return field;
  return key.startsWith('[') || field === '' ? `${field}${key}` : `${field}.${key}`;
}

function textOf(facts: Facts, field: string): string {
  if (facts === undefined) return ABSENT;
  const text = typeof facts === 'string' ? facts : JSON.stringify(kept(facts, field));
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** In one order, and without what is left out. */
function kept(facts: Facts, field: string): Facts {
  if (typeof facts !== 'object') return facts;
  const keys = Object.keys(facts).filter((key) => !isLeftOut(within(field, key)));
  return Object.fromEntries(keys.sort().map((key) => [key, kept(facts[key], within(field, key))]));
}
