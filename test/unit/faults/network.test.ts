import { expect } from 'chai';
import { failingNetworkPlugin } from '../../../lib/faults/network.ts';
import type { Testbed } from '../../../lib/node/testbed.ts';

const FOLDER = '/etc/cni/net.d';
const NETWORK = '{ "name": "pods", "plugins": [{ "type": "ptp" }] }\n';

function sceneWith(files: Record<string, string>): Testbed {
  const nameOf = (path: string): string => path.replace(`${FOLDER}/`, '');
  const node = {
    paths: { networks: FOLDER },
    run: () => Promise.resolve(Object.keys(files).join('\n')),
    readFile: (path: string) => Promise.resolve(files[nameOf(path)]),
    writeFile: (path: string, text: string) => Promise.resolve(void (files[nameOf(path)] = text)),
  };
  return { node } as unknown as Testbed;
}

describe('failingNetworkPlugin', () => {
  it('adds a last plugin to the first network, and puts the same bytes back', async () => {
    const before = { '20-other.conflist': NETWORK, '10-pods.conflist': NETWORK, '00-notes.txt': '' };
    const files = { ...before };
    const fault = failingNetworkPlugin();

    await fault.apply(sceneWith(files));
    const { plugins } = JSON.parse(files['10-pods.conflist']) as { plugins: { type: string }[] };
    expect(plugins.map(({ type }) => type)).to.deep.equal(['ptp', 'portmap']);
    expect(files['20-other.conflist']).to.equal(NETWORK);

    await fault.undo(sceneWith(files));
    expect(files).to.deep.equal(before);
  });

  it('refuses a node whose network is no chain, or that has none', async () => {
    const folders: Record<string, string>[] = [{ '05-single.conf': '{}', '10-pods.conflist': NETWORK }, {}];
    for (const files of folders) {
      const error = await failingNetworkPlugin().apply(sceneWith(files)).catch(String);
      expect(error).to.include('is not a list of plugins');
    }
  });
});
