import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { execaNode } from 'execa';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { BUGS } from '../../../lib/bugs/catalogue.ts';
import { bugsFor, Diagnosis } from '../../../lib/bugs/diagnosis.ts';
import { MAX_RECORD, RecordCutter } from '../../../lib/bugs/records.ts';
import { diagnosisText } from '../../../lib/report/bugs/diagnosis.ts';

function candidatesOf(pieces: string | string[], versions?) {
  const diagnosis = new Diagnosis(BUGS);
  const cutter = diagnosis.open('paste');
  for (const piece of [pieces].flat()) cutter.write(piece);
  cutter.end();
  return diagnosis.candidates(versions);
}
const found = (text, versions?) => candidatesOf(text, versions).map(({ bug, confidence }) => `${confidence} ${bug.id}`);
const podproof = (args, input = '') => execaNode('bin/podproof.js', args, { input, reject: false, nodeOptions: [] });

const ERROR = 'orphaned pod "0a1b" found, but failed to rmdir() subpath at path /var/lib/kubelet/pods/0a1b/x: not a directory';
const KLOG = `E0304 05:06:07.000008 9 kubelet_volumes.go:1] "There were many similar errors." err=${JSON.stringify(ERROR)}`;
const LIKELY = ['likely file-subpath-leaks-folder'];
const pod = (name, reason, code) =>
  `Name: ${name}\nContainers:\n  app:\n    State: Terminated\n      Reason: ${reason}\n      Exit Code: ${code}\n`;

describe('a diagnosis', () => {
  it('finds each bug in what its affected release printed', () => {
    for (const { id, clues } of BUGS.filter((bug) => bug.clues.some(({ kind }) => kind !== 'reported' && kind !== 'context'))) {
      const file = `test/fixtures/prints/${id}.log`;
      expect(existsSync(file), `${file}, which npm run prints -- --save writes for ${clues.length} clues`).to.equal(true);
      expect(
        candidatesOf(readFileSync(file, 'utf8'))
          .slice(0, 4)
          .map(({ bug }) => bug.id),
      ).to.include(id);
    }
  });

  const FORMATS = {
    'a bare message': ERROR,
    klog: KLOG,
    journalctl: `Mar 04 05:06:07 node k3s[9]: ${KLOG}`,
    'journalctl -o json': JSON.stringify({ _PID: '9', MESSAGE: KLOG }),
    "the kubelet's JSON": JSON.stringify({ ts: 1, err: ERROR }, null, 2),
    colours: KLOG.replace('rmdir', '\x1b[1;31mrmdir\x1b[0m'),
    'a BOM and CRLF': `\uFEFF${KLOG.replace(/(.{50})/g, '$1\r\n')}`,
  };
  for (const [name, text] of Object.entries(FORMATS)) it(`reads ${name}`, () => expect(found(text)).to.eql(LIKELY));

  it('is the same wherever a terminal wraps the text, and in whatever pieces it comes', () => {
    const property = fc.property(fc.integer({ min: 30, max: 200 }), fc.integer({ min: 1, max: 300 }), (width, size) => {
      const framed = KLOG.replace(new RegExp(`(.{${width}})`, 'g'), '$1 │\n│ ');
      expect(found(framed.match(new RegExp(`[^]{1,${size}}`, 'g')))).to.eql(LIKELY);
    });
    fc.assert(property, { seed: 1 });
  });

  it('joins no clue from two records, nor from two containers', () => {
    const halves = ['failed to rmdir() subpath at path /x: busy', 'open /y: not a directory'];
    expect(found(halves.map((half) => `E0304 05:06:07.000008 9 a.go:1] ${half}\n`).join(''))).to.eql([]);
    expect(found(pod('a', 'OOMKilled', 137) + pod('b', 'Completed', 0))).to.eql([]);
    expect(found(pod('a', 'OOMKilled', 0))).to.have.members(['possible init-oom-ignored', 'possible oom-init-stays-pending']);
  });

  it("keeps a pod whole past its owner's apiVersion, and apart from the next in a list", () => {
    const item = (status) => ({ kind: 'Pod', metadata: { ownerReferences: [{ apiVersion: 'v1', kind: 'Node' }] }, status });
    const [ready, failed] = [{ conditions: [{ status: 'True', type: 'Ready' }] }, { phase: 'Failed' }];
    for (const format of [stringify, (list) => JSON.stringify(list, null, 4)]) {
      expect(found(format({ items: [item({ ...ready, ...failed })] }))).to.eql(['likely failed-pod-stays-ready']);
      expect(found(format({ items: [item(ready), item(failed)] }))).to.eql([]);
    }
  });

  it('takes nothing from lines that healthy nodes print', () => {
    const lines = [
      'Starting kubelet.',
      'container runtime status check may not have completed yet',
      'PLEG is not healthy: pleg has yet to be successful',
    ];
    expect(found(lines.join('\n'))).to.eql([]);
  });

  it('is never likely on a version that has the fix, whether that is given or in the text', () => {
    expect(found(KLOG, { kubelet: '1.28.8' })).to.eql(['possible file-subpath-leaks-folder']);
    for (const line of [
      '"Kubelet version" kubeletVersion="v1.30.3"',
      '  Kubelet Version:  v1.30.3-eks-1',
      'n1   Ready   <none>   3d   v1.30.3',
    ]) {
      expect(found(`${line}\n${KLOG}`), line).to.eql(['possible file-subpath-leaks-folder']);
      expect(found(`${line}\n${KLOG}`, { kubelet: '1.25' })).to.eql(LIKELY);
    }
  });

  it('holds only a bounded record, and loses no clue at the cut', () => {
    const sizes = [];
    const cutter = new RecordCutter(({ text }) => sizes.push(text.length));
    for (let count = 0; count < 100; count++) cutter.write('x'.repeat(50_000));
    expect(Math.max(...sizes)).to.be.within(MAX_RECORD, 3 * MAX_RECORD);
    for (const before of [2 * MAX_RECORD - 90, 2 * MAX_RECORD - 40])
      expect(found(`${'x'.repeat(before)}${ERROR}${'x'.repeat(before)}`)).to.eql(LIKELY);
  });

  it("quotes no address's query, and no control character", () => {
    const text = diagnosisText(
      candidatesOf('failed to do request: Get "https://store.test/a?X-Amz-Signature=s3cr3t": EOF\x07'),
      [],
    );
    expect(text).to.include('signed-url-in-events').and.not.include('s3cr3t').and.not.include('\x07');
  });

  it('serves a search box with a whole error, or a part of one', () => {
    expect(bugsFor('PLEG is not healthy', BUGS).map(({ id }) => id)).to.eql(['one-pod-stalls-relist']);
    const ofDevice = 'Allocate failed due to no healthy devices present; cannot allocate unhealthy devices example.test/gpu';
    expect(bugsFor(ofDevice, BUGS).map(({ id }) => id)).to.have.members([
      'restart-kills-device-pod',
      'restart-kills-restarted-pod',
      'old-plugin-cuts-off-new',
    ]);
  });
});

describe('podproof diagnose and explain', function () {
  this.timeout(60_000);

  it('exit 0 whether or not anything fits', async () => {
    const [fits, nothing] = await Promise.all([podproof(['diagnose', '--json'], KLOG), podproof(['diagnose'], 'All is well')]);
    expect(JSON.parse(fits.stdout).candidates[0]).to.include({ spec: 'file-subpath-leaks-folder', confidence: 'likely' });
    expect([fits.exitCode, nothing.exitCode, nothing.stdout.split('\n')[0]]).to.eql([0, 0, 'Nothing in the catalogue fits.']);
  });

  it('exit 2 for what they cannot read, and do not say that nothing fits', async () => {
    const refusals = [
      [['diagnose', 'absent.log'], '', /Cannot read absent.log/],
      [['diagnose'], Buffer.from(KLOG, 'utf16le'), /not UTF-8/],
      [['diagnose', '--kubelet', 'newest'], '', /needs a version/],
    ];
    for (const [args, input, message] of refusals) {
      const { exitCode, stderr } = await podproof(args, input);
      expect([exitCode, message.test(stderr)], stderr).to.eql([2, true]);
    }
  });

  it('give a manifest that shows the bug', async () => {
    expect((await podproof(['explain', 'exec-probe-timeout'])).stdout).to.match(
      /it prints +probe errored[^]*kubectl apply[^]*livenessProbe/,
    );
  });
});
