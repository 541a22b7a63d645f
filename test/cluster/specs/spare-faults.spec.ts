// The faults that no spec of the catalogue uses, each with what it must do to a sound node.
import * as podproof from '../../../lib/index.ts';

const { container, expect, frozenShim, imageName, killedShim, POLITE, podOf, politePod, runsAgain, spec, STALL } = podproof;
const { lostReplies, reconfiguredKubelet, replacedKubelet, troubledRegistry, UNTIL_RETRIED } = podproof;
const release = { kubelet: '1.34.3', runtime: 'containerd@1.7.24' };

export default spec(
  {
    ...{ id: 'spare-faults', title: 'Faults', story: 'None.', symptom: 'None.', upstream: 'example/project#1', remedy: 'None.' },
    ...{ tags: [], needs: ['shims', 'registry', 'services', 'cri-faults'] },
    checks: Object.fromEntries(['killed', 'frozen', 'trickle', 'lost', 'reconfigured', 'replaced'].map((id) => [id, id])),
    proof: { affected: release, fixed: null, fails: 'killed' },
  },
  async ({ pods, node, nodeObject, faults, given, letPass, check, now }) => {
    const [orphan, stuck] = await Promise.all([pods.start(politePod('orphan')), pods.start(politePod('stuck'))]);
    await faults.inject(killedShim(orphan));
    await check('killed', () => expect(orphan.shows('runs again', runsAgain, now())).to.happenWithin(UNTIL_RETRIED));

    await node.registry.offer('remote');
    const trickle = await faults.apply(troubledRegistry(imageName('remote'), 'trickle'));
    const puller = await pods.create(podOf('puller', { containers: [container('app', POLITE, { image: imageName('remote') })] }));
    const freeze = await faults.inject(frozenShim(stuck));
    await stuck.delete();
    await trickle.landed();
    await letPass(STALL);
    await check('frozen', () => expect(stuck.answers('StopContainer')).to.be.empty);
    await check('trickle', () => expect(puller.answers('PullImage')).to.be.empty);
    await given(stuck.gone(await freeze.undo()));
    await given(puller.running(await trickle.undo()));

    await faults.apply(lostReplies({ method: 'StartContainer', pod: { name: 'unheard' } }));
    const unheard = await pods.start(politePod('unheard'));
    await check('lost', () =>
      expect(unheard.answers('StartContainer').map(({ outcome }) => outcome.code)).to.eql(['DeadlineExceeded']),
    );

    const fewer = await faults.inject(reconfiguredKubelet({ maxPods: 17 }));
    const roomAfter = async (pod) => {
      await pods.start(politePod(pod));
      await letPass(2000);
      return (await nodeObject.read()).status.capacity.pods;
    };
    const rooms = [await roomAfter('changed'), await fewer.undo().then(() => roomAfter('as-before'))];
    await check('reconfigured', () => expect(rooms).to.eql(['17', '110']));

    const wrapper = '/run/podproof/other-kubelet';
    await node.writeFile(
      wrapper,
      `#!/bin/sh\ntouch ${wrapper}.ran\nexec ${await node.run(['sh', '-c', 'command -v kubelet'])} "$@"\n`,
    );
    await node.run(['chmod', '+x', wrapper]);
    await faults.inject(replacedKubelet(wrapper));
    await check('replaced', () => expect(podproof.fileExists(`${wrapper}.ran`, now())).to.happenWithin(UNTIL_RETRIED));
  },
);
