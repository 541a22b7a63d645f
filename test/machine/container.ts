import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openPrograms } from '../../lib/agent/programs/index.ts';
import { startPrivateEngine } from '../../lib/providers/kind/private-engine.ts';
import { SYSTEM_PATH } from '../../lib/host/private-files.ts';
import { until } from '../cluster/support.ts';
import { machineRoot } from './image.ts';
import { writeSsh } from './ssh.ts';

/** Boots machines as containers of a private engine, which has no route out. `ssh NAME` reaches each, in the environment `env`. */
export async function startMachines() {
  const dir = mkdtempSync(join(tmpdir(), 'machines-'));
  const [owner, root] = await Promise.all([startPrivateEngine(openPrograms(), new AbortController().signal), machineRoot(dir)]);
  const { docker, env } = owner.engine;
  await docker(['import', '--change=ENV container=docker', `--change=ENV PATH=${SYSTEM_PATH}`, '-', 'machine'], { input: root });

  writeSsh(dir, 'docker exec -i %h busybox nc 127.0.0.1 22');

  function named(name: string) {
    const sh = (lines: string) => docker(['exec', name, 'sh', '-ec', lines]);
    const holds = (test: string) => sh(test).then(Boolean, () => false);
    const ready = () =>
      until(() =>
        holds('systemctl is-active sshd && systemctl is-active load-pause && busybox wget -qO- 127.0.0.1:10248/healthz'),
      );
    return {
      sh,
      holds,
      ready,
      describe: () => ready().then(() => sh('describe-machine')),
      reboot: () => docker(['restart', '-t', '0', name]).then(ready),
    };
  }

  return {
    dir,
    env: { ...env, PATH: `${dir}:${env.PATH}` },
    async boot(name: string) {
      const flags = ['--privileged', '--cgroupns=private', '--tty', '--tmpfs=/run', '--tmpfs=/tmp', '--volume=/var'];
      await docker(['run', '--detach', `--name=${name}`, `--hostname=${name}`, ...flags, 'machine', 'entrypoint', '/sbin/init']);
      const machine = named(name);
      await machine.ready();
      return machine;
    },
    async stop() {
      await owner.stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
