import { expect } from 'chai';
import { parseToml } from '../../../lib/agent/toml.ts';
import { abilitiesOf } from '../../../lib/providers/native/runtime-service.ts';

const on = (name, config?) => abilitiesOf({ runtime: { name }, config } as never);

describe('what a native node can do', () => {
  const handlers = (chosen) =>
    parseToml(`version = 2
      [plugins."io.containerd.grpc.v1.cri".containerd]
      default_runtime_name = "${chosen}"
      runtimes.runc.runtime_type = "io.containerd.runc.v2"
      runtimes.safe.runtime_type = "io.containerd.runsc.v1"`);

  it('leaves out the removal of a sandbox where gVisor runs the pods, however it was chosen', async () => {
    for (const config of [{ oci: 'runsc' }, { containerd: handlers('safe') }])
      expect(await on('containerd', config))
        .to.include('image-pruning')
        .and.not.include('sandbox-removal');
  });

  it('keeps it where gVisor is absent, or only on offer', async () => {
    for (const config of [undefined, { oci: 'crun' }, { containerd: handlers('runc') }])
      expect(await on('containerd', config)).to.include('sandbox-removal');
  });
});
