import { expect } from 'chai';
import { Attribution } from '../../../lib/node/cri/attribution.ts';
import { codec, metadataOf, proto } from './fake-runtime.ts';

describe('Attribution', () => {
  it('forgets old ids past its limit, and keeps those that are still listed', () => {
    const attribution = new Attribution(codec, 10);
    for (let index = 0; index < 100; index++) {
      const items = ['lasting', `brief-${index}`].map((name) => ({ 1: name, 2: metadataOf(name) }));
      attribution.readReply({ id: index, method: 'ListPodSandbox' }, proto({ 1: items }));
    }
    const podOf = (id) => attribution.readRequest('StopPodSandbox', proto({ 1: id })).pod?.name;
    expect(['lasting', 'brief-99', 'brief-0'].map(podOf)).to.eql(['lasting', 'brief-99', undefined]);
  });
});
