import type { V1Pod } from '@kubernetes/client-node';
import { AWAIT_GO, container, type Pod, politePod, type SpecContext, statusOf } from '../../lib/index.ts';

/** The pauses let the runtime begin to watch for a kill, and hear of it before the exit. */
const LOSES_A_CHILD = `${AWAIT_GO}; sleep 1; dd if=/dev/zero of=/dev/null bs=100M count=1; sleep 1`;
/** On cgroup v2 the kernel kills the whole container, unless the kubelet has singleProcessOOMKill. This does what that would. */
const SPARE_THE_PARENT = 'for file in $(find /sys/fs/cgroup -path "*$1*" -name memory.oom.group); do echo 0 > "$file"; done';

export function wasKilled(pod: V1Pod, name: string, exitCode: number): boolean {
  const ended = statusOf(pod, name)?.state?.terminated;
  return ended?.reason === 'OOMKilled' && ended.exitCode === exitCode;
}

/** A run-once pod, whose init container shows that it lost a child to the OOM killer and then exited with this code. */
export async function podThatLostAChild(
  { pods, node, given }: Pick<SpecContext, 'pods' | 'node' | 'given'>,
  exitCode: number,
): Promise<Pod> {
  const init = container('init', `${LOSES_A_CHILD}; exit ${exitCode}`, { resources: { limits: { memory: '48Mi' } } });
  const pod = await pods.create(politePod('app', { restartPolicy: 'Never', initContainers: [init] }));
  await given(pod.answered('StartContainer'));
  await node.run(['sh', '-c', SPARE_THE_PARENT, 'sh', pod.answers('StartContainer')[0]!.call.containerId!]);
  await pod.writeScratch('go');
  await given(
    pod.shows(`shows its init container as OOMKilled, with exit code ${exitCode}`, (shown) => wasKilled(shown, 'init', exitCode)),
  );
  return pod;
}
