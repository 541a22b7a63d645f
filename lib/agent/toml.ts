// containerd 1 refuses 1 where it expects 1.0, so here an integer is a bigint, and every number is a float.
import { parse, stringify, type TomlTable } from 'smol-toml';

export function parseToml(text: string, maxDepth?: number): TomlTable {
  return parse(text, { integersAsBigInt: true, maxDepth });
}

export function toToml(table: object): string {
  return stringify(table, { numbersAsFloat: true });
}

/** Of a table that was written in JavaScript, whose whole numbers are meant as integers. */
export function withIntegers<Table extends object>(table: Table): Table {
  return parseToml(stringify(table)) as Table;
}
