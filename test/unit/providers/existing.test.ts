import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { CoreV1Api } from '@kubernetes/client-node';
import { expect } from 'chai';
import { liveNodeFrom } from '../../../lib/cli/provider-options.ts';
import { UsageError } from '../../../lib/errors.ts';
import { apiGet, apiLines } from '../../../lib/node/api.ts';
import { Recording } from '../../../lib/recording/recording.ts';
import { runCanary } from '../../../lib/runner/canary.ts';
import { loadCatalogue } from '../../../lib/spec/catalogue/catalogue.ts';
import { skipReason } from '../../../lib/spec/needs.ts';
import { LiveApi } from '../../../lib/providers/existing/live-api.ts';
import { distinctNodes, isSelector } from '../../../lib/providers/existing/nodes.ts';
import { existingProvider } from '../../../lib/providers/existing/provider.ts';
import { removeNamespace } from '../../../lib/providers/existing/cluster.ts';
import { kubeConfigFor, makeCredentials } from '../../../lib/providers/credentials.ts';
import { StateFolder } from '../../../lib/providers/state.ts';
import { rejection, scratch } from '../../fixtures/support.ts';

const TOKEN = 'hunter2hunter2';
const nodeInfo = { operatingSystem: 'linux', kubeletVersion: 'v1.29.4-ours', containerRuntimeVersion: 'containerd://1.7.2' };
const nodeWith = (...conditions) => ({ status: { nodeInfo, conditions: conditions.map((type) => ({ type, status: 'True' })) } });

describe('the existing provider', () => {
  const { file } = scratch();
  let server, credentials, answer, requests;
  before(async () => void (credentials = await makeCredentials(['127.0.0.1', '0.0.0.0'])));
  beforeEach(async () => {
    requests = [];
    server = createServer({ cert: credentials.certificate, key: credentials.key }, (request, response) => {
      requests.push(`${request.method} ${request.url}`);
      const [status, body = {}, headers] = answer(request);
      response.writeHead(status, headers).end(JSON.stringify(body));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  afterEach(() => server.close().closeAllConnections());

  const kubeconfig = () =>
    file('config', kubeConfigFor((server.address() as AddressInfo).port, credentials.certificate, TOKEN).exportConfig());
  const provider = () => existingProvider({ kubeconfig: kubeconfig(), node: 'n', image: 'i' });
  const refusal = async (attempt) => {
    const error = await rejection(attempt);
    expect(error).to.be.instanceOf(UsageError);
    expect(error.message).to.not.include(TOKEN);
    return error.message;
  };

  it('tells a cluster that is unreachable from one that does not know the user, or forbids them', async () => {
    answer = () => [401];
    expect(await refusal(provider().checkMachine())).to.include("does not accept the kubeconfig's credentials");
    answer = () => [404];
    expect(await refusal(provider().checkMachine())).to.include('does not answer as a Kubernetes API server');
    answer = ({ headers }) => [502, headers];
    expect(await refusal(provider().checkMachine())).to.include('refuses it (HTTP 502)');
    answer = () => [403, { kind: 'Status', message: 'not you' }];
    expect(await refusal(provider().checkMachine())).to.include('forbids it: not you.');
    answer = () => [201, { gitVersion: 'v1.30.1', status: { allowed: false } }];
    expect(await refusal(provider().checkMachine())).to.include('forbids this user to create namespaces');
    const stale = provider();
    server.close().closeAllConnections();
    expect(await refusal(stale.checkMachine())).to.include('is unreachable');
  });

  const apiAs = (user, cluster = {}, env = {}) => {
    const config = JSON.parse(readFileSync(kubeconfig(), 'utf8'));
    config.users[0].user = user;
    Object.assign(config.clusters[0].cluster, cluster);
    config.contexts.push({ name: 'broken', context: { cluster: '' } });
    return new LiveApi({ kubeconfig: file('config', JSON.stringify(config)) }, env);
  };
  const plugin = (lines) => (chmodSync(file('plugin', `#!/bin/sh\n${lines}`), 0o755), { exec: { command: './plugin' } });

  it('takes a token from a file or a plugin beside the kubeconfig, and asks the plugin again only once it has expired', async () => {
    answer = ({ headers }) => [200, { gitVersion: headers.authorization }];
    file('token', `${TOKEN}\n`);
    expect(await apiAs({ tokenFile: 'token' }).version()).to.equal(`Bearer ${TOKEN}`);
    const counting = plugin(`echo >> "$0.runs"; n=$(wc -l < "$0.runs"); year=$((n > 1 ? 2999 : 1999))
      echo "{\\"status\\":{\\"token\\":\\"t$((n))\\",\\"expirationTimestamp\\":\\"$year-01-01T00:00:00Z\\"}}"`);
    const api = apiAs(counting);
    expect(await Promise.all([api.version(), api.version(), api.version()])).to.eql(Array(3).fill('Bearer t2'));
  });

  it('asks a plugin again after a signal has killed it', async () => {
    answer = ({ headers }) => [200, { gitVersion: headers.authorization }];
    const api = apiAs(plugin(`mkdir "$0.ran" && kill -s INT $$; echo '{"status":{"token":"second"}}'`));
    expect(await refusal(api.version())).to.include('gave no credentials (killed by SIGINT)');
    expect(await api.version()).to.equal('Bearer second');
  });

  it('names a trouble with the credentials or the certificate, and quotes neither', async () => {
    answer = () => [200];
    expect(() => apiAs({ 'client-key': TOKEN })).to.throw(
      UsageError,
      /^(?!.*hunter2).*has a client-key that is not the path of a file/,
    );
    for (const lines of [`echo ${TOKEN}`, `echo ${TOKEN} >&2; exit 1`])
      expect(await refusal(apiAs(plugin(lines)).version())).to.include('gave no credentials');
    const untrusting = apiAs({ token: TOKEN }, { 'certificate-authority-data': undefined });
    expect(await refusal(untrusting.version())).to.include('a certificate that the kubeconfig does not trust');
  });

  const NEVER = new AbortController().signal;
  /** Each way in which podproof speaks to a cluster. */
  const WAYS = [
    (api: LiveApi) => api.request('POST', '/api/v1/namespaces', {}),
    ({ kubeConfig }: LiveApi) => apiGet(kubeConfig, '/version', NEVER),
    ({ kubeConfig }: LiveApi) => apiLines(kubeConfig, '/api/v1/pods?watch=true', NEVER),
    ({ kubeConfig }: LiveApi) => kubeConfig.makeApiClient(CoreV1Api).createNamespacedPod({ namespace: 'n', body: {} }),
  ];
  const OK = [200, { gitVersion: 'v1.37.0' }, { 'content-type': 'application/json' }];
  const busyFor = (seconds?: number) => [429, {}, seconds === undefined ? {} : { 'retry-after': String(seconds) }];

  it('repeats each kind of request that the API server puts off', async () => {
    answer = () => (requests.length % 3 === 0 ? OK : busyFor(0));
    for (const way of WAYS) await way(apiAs({ token: TOKEN }));
    expect(requests).to.have.length(3 * WAYS.length);
  });

  it('waits as long as it is told to, and records that as a stall of the API server', async () => {
    const times = [];
    answer = ({ method }) => (method === 'POST' && times.push(performance.now()) === 1 ? busyFor(1) : OK);
    const [api, recording] = [apiAs({ token: TOKEN }), new Recording()];
    const canary = runCanary({ kubeConfig: api.kubeConfig, namespace: 'n' }, recording);
    await WAYS[3](api);
    expect(times[1] - times[0]).to.be.above(990);
    expect(recording.entries.filter(({ kind }) => kind === 'load').map(({ stalledMs }) => stalledMs)).to.include(1000);
    recording.end(new Error('The test is over.'));
    await canary;
  });

  it('gives up after ten repeats, and at once if told to wait long, or not told how long', async () => {
    for (const [seconds, attempts] of [
      [0, 11],
      [3600, 1],
      [undefined, 1],
    ]) {
      [requests, answer] = [[], () => busyFor(seconds)];
      expect(await refusal(apiAs({ token: TOKEN }).version())).to.include('is too busy (HTTP 429)');
      expect(requests).to.have.length(attempts);
    }
  });

  describe('behind HTTPS_PROXY', () => {
    let proxy, tunnels, verdict;
    const sockets = [];
    beforeEach(async () => {
      [tunnels, verdict, answer] = [[], '200', () => OK];
      proxy = createProxy().on('connect', ({ url, headers }, client) => {
        tunnels.push(`${url} ${atob(headers['proxy-authorization'].slice('Basic '.length))}`);
        sockets.push(client.on('error', () => {}));
        if (verdict) client.write(`HTTP/1.1 ${verdict} Whatever\r\n\r\n`);
        if (verdict === '200') client.pipe(connect(server.address().port, '127.0.0.1').on('error', () => {})).pipe(client);
      });
      await once(proxy.listen(0, '127.0.0.1'), 'listening');
    });
    afterEach(() => (proxy.close(), sockets.splice(0).forEach((socket) => socket.destroy())));

    // This machine, by an address that is not loopback's, for which no proxy is ever used.
    const address = () => `0.0.0.0:${server.address().port}`;
    const proxied = () =>
      apiAs(
        { token: TOKEN },
        { server: `https://${address()}` },
        { HTTPS_PROXY: `http://me:${TOKEN}@127.0.0.1:${proxy.address().port}` },
      );

    it('sends each kind of request through it', async () => {
      for (const way of WAYS) await way(proxied());
      expect(tunnels).to.eql(WAYS.map(() => `${address()} me:${TOKEN}`));
      expect(requests).to.have.length(WAYS.length);
    });

    it('names a proxy that refuses, without its password', async () => {
      verdict = '407';
      expect(await refusal(proxied().version())).to.match(/through the proxy 127\.0\.0\.1:\d+.*the proxy answered HTTP 407/);
    });

    it('can give up on a proxy that never answers', async () => {
      verdict = undefined;
      expect((await rejection(apiGet(proxied().kubeConfig, '/version', AbortSignal.timeout(100)))).name).to.equal('AbortError');
    });
  });

  it('quotes nothing of a damaged kubeconfig, and lists the contexts of a sound one', () => {
    expect(() => new LiveApi({ kubeconfig: file('bad', `users:\n- token: "${TOKEN}\n  x: [`) }))
      .to.throw(UsageError, 'is not a kubeconfig')
      .with.property('message')
      .that.does.not.include(TOKEN);
    expect(() => new LiveApi({ kubeconfig: kubeconfig(), context: 'other' })).to.throw(UsageError, 'one of: loaded-context');
  });

  it('refuses a node that is missing or in trouble', async () => {
    for (const [reply, words] of [
      [[404], 'has no node n'],
      [[200, nodeWith()], 'is not Ready'],
      [[200, nodeWith('Ready', 'DiskPressure')], 'has DiskPressure'],
    ]) {
      answer = () => reply;
      expect(await refusal(provider().plan({}))).to.include(words);
    }
  });

  it('takes from a selector one fit node for each kubelet, runtime and image', async () => {
    const node = (name, differences, ...conditions) => ({
      metadata: { name },
      status: { ...nodeWith(...conditions).status, nodeInfo: { ...nodeInfo, ...differences } },
    });
    const items = [
      node('pressed', {}, 'Ready', 'DiskPressure'),
      node('first', {}, 'Ready'),
      node('twin', {}, 'Ready'),
      node('kubelet', { kubeletVersion: 'v1.30.3' }, 'Ready'),
      node('runtime', { containerRuntimeVersion: 'cri-o://1.29.0' }, 'Ready'),
      node('image', { osImage: 'Another' }, 'Ready'),
    ];
    answer = () => [200, { items }];
    const chosen = await distinctNodes(apiAs({ token: TOKEN }), 'pool in (a,b)&x');
    expect(chosen.map(({ name, alike }) => `${name}+${alike}`)).to.eql(['first+2', 'kubelet+0', 'runtime+0', 'image+0']);
    expect(requests).to.eql(['GET /api/v1/nodes?labelSelector=pool%20in%20(a%2Cb)%26x']);
    expect(['ip-10-0-0-1.ec2.internal', 'pool=a', '!spot', 'example.com/gpu'].map(isSelector)).to.eql([false, true, true, true]);
  });

  it('runs only the specs that are marked for it, and gives a reason for each other', async () => {
    answer = ({ url }) => [200, url === '/version' ? { gitVersion: 'v1.30.1' } : nodeWith('Ready')];
    const prepared = await (await provider().plan({})).prepare();
    const specs = await loadCatalogue();
    const marked = specs.filter(({ apiOnly, needs }) => apiOnly && !needs.includes('sleep-hooks'));
    expect(specs.filter((spec) => !skipReason(spec, prepared, 'existing'))).to.eql(marked).and.not.be.empty;
    expect(skipReason({ needs: [] }, prepared, 'existing')).to.include('in use');
    expect(skipReason({ needs: ['sleep-hooks'], apiOnly: true }, prepared, 'existing'), "by the kubelet's version").to.include(
      '1.30',
    );
  });

  it('leaves alone a namespace that has the name of its own, and not its label', async () => {
    const state = await StateFolder.create('existing');
    await state.note({ visit: { kubeconfig: kubeconfig(), context: 'loaded-context', namespace: 'theirs' } });
    answer = () => [200, { metadata: { labels: { 'podproof/run': 'another' } } }];
    await removeNamespace(state);
    expect(requests).to.eql(['GET /api/v1/namespaces/theirs']);
  });

  it('refuses flags that do not go together', () => {
    const whole = { provider: 'existing', kubeconfig: 'k', node: 'n', image: 'i' } as const;
    expect(liveNodeFrom({ ...whole, reference: 'none' })).to.include({ node: 'n' });
    expect(() => liveNodeFrom({ ...whole, provider: 'auto' })).to.throw('Add --provider existing');
    expect(() => liveNodeFrom({ ...whole, nodeImage: 'a' })).to.throw('Leave out --node-image');
    expect(() => liveNodeFrom({ ...whole, image: undefined })).to.throw('--image');
  });
});
