import { expect } from 'chai';
import { fullVolume } from '../../../lib/faults/files.ts';

describe('filling a volume', () => {
  it('repeats noswap if the volume has it, and only then', async () => {
    for (const [options, expected] of [
      ['rw,size=1024k,noswap', /size=\d+,noswap$/],
      ['rw,size=1024k', /size=\d+$/],
    ] as const) {
      const commands = [];
      const run = async (command) => (commands.push(command), command[0] === 'findmnt' ? options : 'tmpfs 4096 256 255');
      await fullVolume('/volume').apply({ node: { run } } as any);
      expect(commands.at(-1).find((word) => word.includes('remount'))).to.match(expected);
    }
  });
});
