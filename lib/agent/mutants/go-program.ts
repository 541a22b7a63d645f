// Finds functions and source lines in a Go program for amd64, by the table that Go 1.20 and later keep even in a stripped file.
import { UsageError } from '../../errors.ts';

/** The magic number, two bytes of padding, the smallest instruction's size and a pointer's. */
const TABLE_START = Buffer.from('f1ffffff00000108', 'hex');
const HEADER = { count: 8, text: 24, names: 32, units: 40, files: 48, values: 56, functions: 64 };
const FUNCTION = { name: 4, files: 20, lines: 24, unit: 32 };
const ELF = { machine: 18, segments: 32, segmentCount: 56, segmentBytes: 56, amd64: 62 };
const SEGMENT = { flags: 4, offset: 8, address: 16, loadable: 1, executable: 1 };

export interface GoFunction {
  name: string;
  /** Addresses in memory. */
  start: number;
  end: number;
  /** The line of the source from which the instruction at this address was made. */
  lineAt: (address: number) => number;
  /** That line's file, which is another's where a call was inlined. */
  fileAt: (address: number) => string;
}

export interface GoProgram {
  functions: GoFunction[];
  /** Where the instruction at this address is in the file. */
  offsetOf(address: number): number;
}

export function readGoProgram(file: Buffer): GoProgram {
  const table = file.indexOf(TABLE_START);
  if (table < 0 || file.readUInt16LE(ELF.machine) !== ELF.amd64)
    throw new UsageError('Bugs can be planted only in a program for amd64, built by Go 1.20 or later.');
  const long = (at: number): number => Number(file.readBigUInt64LE(at));
  const part = (name: keyof typeof HEADER): number => table + long(table + HEADER[name]);
  const textAt = (at: number): string => file.toString('utf8', at, file.indexOf(0, at));
  const [text, list] = [long(table + HEADER.text), part('functions')];

  const functions = Array.from({ length: long(table + HEADER.count) }, (_, index): GoFunction => {
    const [start, end] = [index, index + 1].map((place) => text + file.readUInt32LE(list + 8 * place)) as [number, number];
    const record = list + file.readUInt32LE(list + 8 * index + 4);
    const field = (name: keyof typeof FUNCTION): number => file.readUInt32LE(record + FUNCTION[name]);
    const valueOf = (name: 'files' | 'lines', address: number): number =>
      valueAt(file, part('values') + field(name), address - start);
    const fileAt = (address: number): string =>
      textAt(part('files') + file.readUInt32LE(part('units') + 4 * (field('unit') + valueOf('files', address))));
    return { name: textAt(part('names') + field('name')), start, end, fileAt, lineAt: (address) => valueOf('lines', address) };
  });
  const code = Array.from(
    { length: file.readUInt16LE(ELF.segmentCount) },
    (_, index) => long(ELF.segments) + index * ELF.segmentBytes,
  ).find((at) => file.readUInt32LE(at) === SEGMENT.loadable && file.readUInt32LE(at + SEGMENT.flags) & SEGMENT.executable)!;
  return { functions, offsetOf: (address) => address - long(code + SEGMENT.address) + long(code + SEGMENT.offset) };
}

/** A table is pairs of varints: a change of its value, in zigzag form, and the bytes of code that then have that value. */
function valueAt(file: Buffer, table: number, offset: number): number {
  let [at, value, covered] = [table, -1, 0];
  const next = (): number => {
    const byte = file[at++]!;
    return byte < 128 ? byte : byte - 128 + 128 * next();
  };
  while (covered <= offset) {
    const change = next();
    value += (change >>> 1) ^ -(change & 1);
    covered += next();
  }
  return value;
}
