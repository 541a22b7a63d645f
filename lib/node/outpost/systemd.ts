import { readFileSync, watch, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { join as shellJoin } from 'shlex';
import type { Happening, Service } from '../../recording/entry.ts';
import type { ManagedService } from './supervisor.ts';

/** Leaves a service to the node's own systemd. `clusters/systemd/service.conf` makes its unit run and report as is expected here. */
export function adoptUnit(
  service: Service,
  unit: string,
  command: string[],
  record: (happening: Happening) => void,
): ManagedService {
  const events = `/run/podproof/${unit}.events`;
  writeFileSync(events, '');
  const writeScript = (): void =>
    writeFileSync(`/run/podproof/${unit}.sh`, `echo start >> ${events}\nexec ${shellJoin(command)}\n`);
  writeScript();

  let wanted = false;
  let linesRead = 0;
  const recordNews = (): void => {
    const lines = readFileSync(events, 'utf8').split('\n').slice(linesRead, -1);
    linesRead += lines.length;
    for (const line of lines)
      record(line === 'start' ? { kind: 'start', service } : { kind: 'exit', service, asked: !wanted, status: statusOf(line) });
  };
  watch(events, recordNews);

  return {
    command,
    async start() {
      if (!wanted) writeScript();
      wanted = true;
      await execa('systemctl', ['start', '--no-block', unit]);
    },
    async stop(signal) {
      recordNews();
      wanted = false;
      // It may be between two restarts, with no process to kill.
      if (signal === 'SIGKILL')
        await execa('systemctl', ['kill', '--signal=SIGKILL', '--kill-who=main', unit], { reject: false });
      // A kubelet's unit may require the runtime's, and the fault is aimed at one of them.
      await execa('systemctl', ['stop', '--job-mode=ignore-dependencies', unit]);
      recordNews();
    },
  };
}

/** From systemd's `$EXIT_CODE $EXIT_STATUS`, such as `exited 1` or `killed TERM`. */
function statusOf(line: string): string {
  const [code, status] = line.split(' ');
  if (!status) return 'a failure to start';
  return code === 'exited' ? `exit code ${status}` : `SIG${status}`;
}
