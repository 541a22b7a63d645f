// The last file, so that its node comes when the others have little left to do.
import { asking, cases, Life, podOf, politePod } from '../../lib/index.ts';
import { PACE } from './nodes.ts';
import { EVERY_SECOND, server } from './scripts.ts';
import { LIFECYCLE } from './sources.ts';
import { ready, synced } from './steps.ts';

const PODS = 4;
/** They are deleted while the kubelet is down. */
const DOOMED = ['doomed-1', 'doomed-2'];
/** So that they meet the kubelet's timers at different points. */
const APART_MS = 550;

export default cases(
  { node: PACE, source: `${LIFECYCLE}#pod-lifetime` },
  {
    'pods-live-in-good-time': {
      promise: 'Pods start, turn ready, recover from a crash and from a restart of the kubelet, and go, each within its deadline',
      kills: 'pods-stay-in-api',
      async steps(t) {
        const staggered = <Item, Made>(items: Item[], step: (item: Item) => Promise<Made>): Promise<Made[]> =>
          Promise.all(items.map((item, index) => t.letPass(index * APART_MS).then(() => step(item))));
        const lives = await staggered([...Array(PODS).keys()], async (number) => {
          const containers = [server('app', { ready: '200' }, { readinessProbe: { ...asking('ready'), ...EVERY_SECOND } })];
          const life = await Life.begin(t, podOf(`timed-${number}`, { containers }));
          await life.crash();
          return life;
        });
        const doomed = await Promise.all(DOOMED.map((name) => t.create(politePod(name, { hostNetwork: true }))));
        await Promise.all(doomed.map((pod) => ready(t, pod)));
        const fault = t.during(() => Promise.all(doomed.map((pod) => pod.delete())));
        await Promise.all(lives.map((life) => life.endure('a restart of the kubelet', fault)));
        // A pod's first sync after a restart waits for its volumes, which would hide a slow deletion.
        await Promise.all(lives.map(({ pod }) => synced(t, pod)));
        await staggered(lives, (life) => life.end());
      },
    },
  },
);
