// Puts a bug into a copy of a released program, by changing a few of its instructions.
import { readFile, writeFile } from 'node:fs/promises';
import { execa } from 'execa';
import { UsageError } from '../../errors.ts';
import { type GoFunction, readGoProgram } from './go-program.ts';

/**
 * `FUNCTION=N` returns at once, with N as its first result and zero as the others. `FUNCTION:LINE=always` takes the first conditional
 * jump of that line whatever it tests, and `:LINE.2` the second. There are also `never` and `flip`.
 */
export const CHANGE = /^(.+?)(?:=(\d+)|:(\d+)(?:\.(\d+))?=(always|never|flip))$/;

/** Go returns results in rax, rbx, rcx, rdi, rsi, r8 to r11, and xmm0. These clear all but the first. */
const CLEAR_RESULTS = ['31db', '31c9', '31ff', '31f6', '4531c0', '4531c9', '4531d2', '4531db', '0f57c0'].join('');
const OPCODES = { moveToEax: 0xb8, return: 0xc3, nothing: 0x90, shortJump: 0xeb, longJump: 0xe9, longPrefix: 0x0f };

/** The change was written for another build. Any other `UsageError` is for what this machine lacks. */
export class Misfit extends UsageError {}

export interface Jump {
  address: number;
  line: number;
  /** Among those of its line, from 1. */
  nth: number;
}

export interface Instruction {
  address: number;
  name: string;
  /** Where a jump or a call leads. */
  target: number;
}

/** This takes objdump. */
export async function instructionsIn(path: string, { start, end }: GoFunction): Promise<Instruction[]> {
  const range = [`--start-address=${start}`, `--stop-address=${end}`];
  const { stdout } = await execa('objdump', ['-d', '--no-show-raw-insn', ...range, path]).catch(() => {
    throw new UsageError('This bug is planted with the help of objdump, for amd64. Install binutils.');
  });
  return [...stdout.matchAll(/^\s*(\w+):\s+(\w+) *(\w*)/gm)].map(([, address, name, target]) => {
    return { address: parseInt(address!, 16), name: name!, target: parseInt(target!, 16) };
  });
}

/** The conditional jumps among a function's instructions. */
export function jumpsIn(instructions: Instruction[], { lineAt }: GoFunction): Jump[] {
  const addresses = instructions.filter(({ name }) => /^j(?!mp)/.test(name)).map(({ address }) => address);
  const lines = addresses.map(lineAt);
  return addresses.map((address, index) => {
    return { address, line: lines[index]!, nth: lines.slice(0, index + 1).filter((line) => line === lines[index]).length };
  });
}

/** A change names its function by the end of its full name, as in `kuberuntime.getTerminationMessage`. */
export async function plant(path: string, changes: string[], out: string): Promise<void> {
  const file = await readFile(path);
  const program = readGoProgram(file);
  for (const change of changes) {
    const [, name, result, line, nth = '1', how] = CHANGE.exec(change) ?? [];
    const [target, other] = program.functions.filter((each) => each.name.endsWith(`/${name}`));
    if (!target || other) throw new Misfit(`${other ? 'Several functions' : 'No function'} of this build fits ${change}.`);
    if (result === undefined) {
      const jump = jumpsIn(await instructionsIn(path, target), target).find(
        (each) => each.line === Number(line) && each.nth === Number(nth),
      );
      if (!jump) throw new Misfit(`No jump of this build fits ${change}.`);
      force(file.subarray(program.offsetOf(jump.address)), how!);
    } else {
      const code = Buffer.from([OPCODES.moveToEax, 0, 0, 0, 0, ...Buffer.from(CLEAR_RESULTS, 'hex'), OPCODES.return]);
      code.writeUInt32LE(Number(result), 1);
      code.copy(file, program.offsetOf(target.start));
    }
  }
  await writeFile(out, file, { mode: 0o755 });
}

/** A conditional jump has two bytes or, with the prefix, six. The lowest bit of its opcode turns its test round. */
function force(code: Buffer, how: string): void {
  const isLong = code[0] === OPCODES.longPrefix;
  if (how === 'flip') code[Number(isLong)]! ^= 1;
  else if (how === 'never') code.fill(OPCODES.nothing, 0, isLong ? 6 : 2);
  else code.set(isLong ? [OPCODES.nothing, OPCODES.longJump] : [OPCODES.shortJump]);
}
