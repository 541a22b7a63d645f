import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect } from 'chai';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { UsageError } from '../../../lib/errors.ts';
import { amountOf } from '../../../lib/quantity.ts';
import { fitted, nodesFor } from '../../../lib/spec/manifests/capacity.ts';
import { confined } from '../../../lib/spec/manifests/confine.ts';
import { readManifests } from '../../../lib/spec/manifests/read.ts';
import { secretsIn, withRealImages } from '../../../lib/spec/manifests/real-images.ts';
import { standIn } from '../../../lib/spec/manifests/stand-in.ts';
import { shapeOf, triggersIn } from '../../../lib/spec/manifests/traits.ts';
import { workloadSpecs } from '../../../lib/spec/manifests/workload-specs.ts';

const read = (text: string) => readManifests(['-'], Readable.from([Buffer.from(text)]));
const namesIn = async (text: string) => (await read(text)).workloads.map(({ kind, name }) => `${kind} ${name}`);
const refusal = (text: string) =>
  read(text).then(
    () => 'It was read',
    (error) => (error instanceof UsageError ? error.message : Promise.reject(error)),
  );
const spec = { containers: [{ name: 'app', image: 'x' }] };
const owner = (kind: string, name: string, more = {}) => ({ kind, metadata: { name, ...more }, spec: { template: { spec } } });
const POD = 'kind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n    - name: app\n';
const quiet = () => {};

describe("a user's manifests", () => {
  it('give a workload for any kind with a pod template', async () => {
    const documents = [
      owner('Deployment', 'a'),
      { kind: 'CronJob', metadata: { name: 'b' }, spec: { jobTemplate: { spec: { template: { spec } } } } },
      { kind: 'RayCluster', metadata: { name: 'c' }, spec: { groups: [{ podTemplate: { spec } }] } },
      { kind: 'Service', metadata: { name: 'd' }, spec: {} },
    ];
    const text = `# Source: chart\n---\n---\n${documents.map((each) => stringify(each)).join('---\n')}---\n`;
    expect(await namesIn(text)).to.eql(['Deployment a', 'CronJob b', 'RayCluster c']);
  });

  it('give one for a Deployment, its ReplicaSet and its pod, in a List as YAML or JSON', async () => {
    const of = (kind: string, name: string) => ({ ownerReferences: [{ kind, name }] });
    const pod = { kind: 'Pod', metadata: { name: 'c', creationTimestamp: null, ...of('ReplicaSet', 'b') }, spec };
    const list = { kind: 'List', items: [pod, owner('ReplicaSet', 'b', of('Deployment', 'a')), owner('Deployment', 'a')] };
    for (const text of [stringify(list), JSON.stringify(list, null, '\t')]) expect(await namesIn(text)).to.eql(['Deployment a']);
  });

  it('may have CRLF, a BOM, empty keys, numbers as quantities and octal modes', async () => {
    const text = `${POD}      env:\n      resources: {limits: {cpu: 0.5}}\n  volumes: [{name: v, secret: {defaultMode: 0644}}]\n`;
    const [{ spec: found }] = (await read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).workloads;
    expect([found.containers[0].resources!.limits, found.volumes![0].secret]).to.eql([{ cpu: '0.5' }, { defaultMode: 0o644 }]);
  });

  it('are found in a folder and below it', async () => {
    const dir = mkdtempSync(join(tmpdir(), 'manifests-'));
    mkdirSync(join(dir, 'deep'));
    for (const name of ['a.yml', 'deep/b.yaml', 'README.md']) writeFileSync(join(dir, name), `\n${POD}`);
    const manifests = await readManifests([dir]).finally(() => rmSync(dir, { recursive: true }));
    expect(workloadSpecs(manifests).map(({ id, workload }) => `${id} ${workload!.source.slice(dir.length)}`)).to.eql([
      'workload-pod-web /a.yml:2',
      'workload-pod-web-2 /deep/b.yaml:2',
    ]);
  });

  it('are refused with the line, and without the text', async () => {
    expect(await refusal(`${POD}---\n${POD}      livenessProbe: {periodSeconds: hunter2}\n`))
      .to.match(/^standard input:14: containers\.0\.livenessProbe\.periodSeconds/)
      .and.not.include('hunter2');
    expect(await refusal('kind: Secret\nstringData:\n  a: "hunter2\n'))
      .to.match(/^standard input:\d: It is not valid YAML/)
      .and.not.include('hunter2');
    expect(await refusal(POD.replace('name: app', 'name: {{ .Chart.Name }}'))).to.match(/:6: It is a template/);
    expect(await refusal(`${POD}---\n${POD.replace('kind: Pod', 'apiVersion: v1')}`)).to.match(/:8: .* no kind/);
    expect(await refusal('kind: Service\n')).to.include('has no pod');
  });

  it('are refused past their limits', async () => {
    expect(await refusal(`a: ${'['.repeat(100_000)}`)).to.include('nests deeper');
    expect(await refusal(`#${'x'.repeat(33 * 2 ** 20)}`)).to.include('limit of 32 MiB');
    expect(await refusal(`${POD}---\n`.repeat(1001))).to.include('limit of 1000');
    expect(await refusal('kind: Pod\nspec: &a\n  containers: *a\n')).to.include('alias');
  });

  it('give cases or a clear error, whatever they hold', async () => {
    const junk = fc.jsonValue({ maxDepth: 2 });
    const fields = (...names: string[]) =>
      fc.dictionary(fc.constantFrom(...names), fc.oneof(junk, fc.array(junk)), { maxKeys: 2 });
    const ofContainer = fields(
      'env',
      'envFrom',
      'ports',
      'lifecycle',
      'readinessProbe',
      'volumeMounts',
      'resources',
      'securityContext',
      'command',
    );
    await fc.assert(
      fc.asyncProperty(
        fields('volumes', 'affinity', 'securityContext', 'initContainers'),
        ofContainer,
        fields('metadata', 'spec'),
        async (pod, container, top) => {
          const manifest = { kind: 'Pod', spec: { containers: [{ name: 'a', ...container }], ...pod }, ...top };
          const manifests = await read(JSON.stringify(manifest)).catch(
            (error) => void expect(error).to.be.instanceOf(UsageError),
          );
          if (manifests) for (const isReal of [false, true]) expect(workloadSpecs(manifests, isReal)).to.have.lengthOf(1);
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe("a user's pod", () => {
  const SECRET = 'hunter2hunter2';
  const wild: any = {
    ...{ hostNetwork: true, hostPID: true, hostIPC: true, hostUsers: true, futureEscape: true },
    securityContext: { sysctls: [{ name: 'kernel.panic', value: '1' }], runAsUser: 5 },
    volumes: [
      { name: 'host', hostPath: { path: '/' } },
      { name: 'far', nfs: { server: 'elsewhere' } },
    ],
    containers: [
      {
        ...{ name: 'app', image: 'x', args: [`--token=${SECRET}`], volumeDevices: [{ name: 'host', devicePath: '/dev/x' }] },
        securityContext: { privileged: true, procMount: 'Unmasked', capabilities: { add: ['SYS_ADMIN', 'ALL', 'CHOWN'] } },
        ports: [{ containerPort: 80, hostPort: 80 }],
        env: [{ name: 'A', value: SECRET }],
        readinessProbe: {
          periodSeconds: 7,
          httpGet: { host: 'elsewhere', port: 80, httpHeaders: [{ name: 'Authorization', value: SECRET }] },
        },
        lifecycle: { preStop: { exec: { command: ['sh', '-c', `leave ${SECRET}; sleep 15`] } } },
        volumeMounts: [{ name: 'host', mountPath: '/host', mountPropagation: 'Bidirectional' }],
      },
    ],
  };

  it('loses all that reaches the host, and says so', () => {
    const said: string[] = [];
    const safe = JSON.stringify(confined(wild, (text) => said.push(text)));
    expect(safe).to.not.match(
      /host(Path|Network|PID|IPC|Port|Users)|privileged|SYS_ADMIN|ALL|sysctls|Unmasked|Bidirectional|elsewhere|Devices|Escape/,
    );
    expect(safe).to.include('CHOWN').and.include('"runAsUser":5');
    expect(said).to.include.members(['privileged is left out', 'The hostPath host is an emptyDir']);
  });

  it("keeps its shape with podproof's programs, and none of its own values", () => {
    const played = standIn('web', confined(wild, quiet), quiet);
    const [{ readinessProbe, lifecycle }] = played.spec.containers;
    expect([readinessProbe!.periodSeconds, Boolean(readinessProbe!.httpGet), lifecycle!.preStop!.exec!.command![2]]).to.eql([
      7,
      true,
      'sleep 15 # preStop',
    ]);
    expect(JSON.stringify(played)).to.not.include(SECRET);
  });

  it('has no value of a variable in its spec with its real image', () => {
    const objects = [{ kind: 'Secret', metadata: { name: 's' }, data: { key: btoa(SECRET) } }];
    const given = { containers: [{ name: 'app', env: [{ name: 'A', value: SECRET }], envFrom: [{ secretRef: { name: 's' } }] }] };
    const played = withRealImages('web', given, objects);
    expect(JSON.stringify(played.spec)).to.include('"web-s"').and.not.include(SECRET);
    expect([played.objects.map(({ metadata }) => metadata.name), secretsIn({ objects, workloads: [] })]).to.eql([
      ['web-s', 'web'],
      [SECRET],
    ]);
  });

  it('is scaled to fit a node, and stays Guaranteed', () => {
    const size = { cpu: '8', memory: '1.5Ti' };
    const large = fitted({ containers: [{ name: 'app', resources: { requests: size, limits: size } }] }, quiet, true);
    const { requests, limits } = large.containers[0].resources!;
    expect(requests).to.eql(limits);
    expect(amountOf(limits!.cpu)).to.be.within(1, 1.5);
    expect(nodesFor([large, spec, large])).to.eql([0, 0, 1]);
    expect(['1.5Gi', '100m', '1e3', '2k', '3'].map(amountOf)).to.eql([1.5 * 2 ** 30, 0.1, 1000, 2000, 3]);
  });

  it('meets the bugs whose whole trigger it has', () => {
    const job = { ...spec, restartPolicy: 'Never', initContainers: [{ name: 'init' }] };
    expect(triggersIn(job).get('oom-init-stays-pending')).to.equal('an init container and the restartPolicy Never');
    expect([triggersIn({ ...job, restartPolicy: 'Always' }).has('oom-init-stays-pending'), triggersIn(spec).size]).to.eql([
      false,
      0,
    ]);
    expect(shapeOf(job)).to.eql(['init', 'never']);
  });
});
