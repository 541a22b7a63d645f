import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { CONTENTS } from '../../../lib/agent/programs/catalogue.ts';
import { sha256, usageError, useWorld, writeProgram } from './fixtures.ts';

function build(part, version, number = 0) {
  const url = `file:///channel/kubernetes-${part}-${version}-${number}.conda`;
  return { name: `kubernetes-${part}`, version, build_number: number, url, sha256: sha256(url), size: 1000 };
}

describe('conda-forge', () => {
  const world = useWorld();
  const read = (name) => readFileSync(join(world.dir, name), 'utf8');

  /** A micromamba that answers a search with `answer`, and creates an environment with one program too many. */
  function mockMicromamba(answer, status = 0) {
    writeFileSync(join(world.dir, 'answer.json'), JSON.stringify(answer));
    const lines = [
      '#!/bin/sh',
      `PATH=/usr/bin:/bin; cd '${world.dir}'; echo "$*" >> calls`,
      `if [ "$1" = search ]; then cat answer.json; exit ${status}; fi`,
      'while [ $# -gt 0 ]; do case $1 in -p) bin=$2/bin;; -f) cp "$2" explicit;; esac; shift; done',
      `mkdir -p "$bin"; cd "$bin"; touch mounter ${CONTENTS.kubernetes.required.join(' ')}; chmod +x *`,
    ];
    writeProgram(join(world.env.PATH, 'micromamba'), lines.join('\n'));
  }

  const pkgs = [
    ...['1.20.1', '1.20.3', '1.33.4'].flatMap((version) => [build('server', version), build('node', version)]),
    build('node', '1.20.3', 1),
    build('server', '1.33.2'),
    build('server', '1.16.2'),
    build('node', '1.16.2'),
  ];

  it('installs the latest builds by their hashes, keeps only what is needed, and then leaves micromamba alone', async () => {
    mockMicromamba({ result: { pkgs } });
    const installed = await world.fetch('kubernetes', '1.20.3');
    expect(installed.source).to.equal('conda-forge');
    expect(readdirSync(installed.binDir)).to.have.members(CONTENTS.kubernetes.required);
    const wanted = [build('server', '1.20.3'), build('node', '1.20.3', 1)].map((each) => `${each.url}#${each.sha256}`);
    expect(read('explicit').trim().split('\n')).to.eql(['@EXPLICIT', ...wanted]);

    expect(await world.fetch('kubernetes', '1.20')).to.eql(installed);
    const calls = read('calls').trim().split('\n');
    expect(calls).to.have.length(2);
    for (const call of calls) expect(call).to.include('-c conda-forge --override-channels');
  });

  it('does not offer a version that lacks its kubelet', async () => {
    mockMicromamba({ result: { pkgs } });
    expect(await world.open().versions('kubernetes')).to.eql(['1.20.1', '1.20.3', '1.33.4']);
    const message = await usageError(world.fetch('kubernetes', '1.33.2'));
    expect(message).to.include('1.20.3, 1.33.4').and.include('conda-forge does not have it');
  });

  it("passes on micromamba's complaint without its credentials", async () => {
    mockMicromamba(
      { log_history: [{ message: 'Download error [https://me:hunter2@mirror.invalid/t/tk-123/repodata.json]' }] },
      1,
    );
    const message = await usageError(world.fetch('kubernetes'));
    expect(message).to.include(
      'conda-forge did not answer: micromamba failed: Download error [https://mirror.invalid/repodata.json]',
    );
  });
});
