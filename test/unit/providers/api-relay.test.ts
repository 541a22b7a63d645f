import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { parse as parseYaml } from 'yaml';
import { kubeletKubeconfig } from '../../../lib/providers/kind/worker-config.ts';
import { startApiRelay } from '../../../lib/node/outpost/api-relay.ts';

describe('the API relay', () => {
  let api, apiSockets, relay, hits, heard;

  const open = async () => {
    const client = connect(relay.port, '127.0.0.1');
    await once(client, 'connect');
    return client.on('error', () => {});
  };
  const echoOf = async (client, text) => (client.write(text), String(await once(client, 'data')));
  const closed = (socket) => new Promise((resolve) => socket.resume().on('close', resolve));

  beforeEach(async () => {
    [hits, apiSockets, heard] = [[], [], ''];
    api = createServer({ allowHalfOpen: true }, (socket) => {
      apiSockets.push(socket.on('error', () => {}).on('data', (data) => (heard += data)));
      socket.pipe(socket);
    });
    await once(api.listen(0, '127.0.0.1'), 'listening');
    const upstream = { host: '127.0.0.1', port: api.address().port };
    relay = await startApiRelay({ port: 0, upstream, onHit: (how) => hits.push(how) });
  });

  afterEach(() => {
    relay.cut('refuse');
    api.close();
  });

  it('passes a large exchange whole, also after the client has ended its half', async () => {
    const sent = Buffer.alloc(4 * 1024 * 1024, 'podproof');
    expect((await buffer((await open()).end(sent))).equals(sent)).to.equal(true);
    expect(hits).to.eql([]);
  });

  it('drops both ends of a connection and refuses new ones, until it is restored', async () => {
    const client = await open();
    await echoOf(client, 'before');
    relay.cut('refuse');
    await Promise.all([closed(client), closed(apiSockets[0])]);
    expect(await open().catch(({ code }) => code)).to.equal('ECONNREFUSED');
    expect(hits).to.eql(['refuse']);
    await relay.restore();
    expect(await echoOf(await open(), 'after')).to.equal('after');
  });

  it('claims no hit when it had no client to drop', () => {
    relay.cut('refuse');
    expect(hits).to.eql([]);
  });

  it('holds what old and new connections send, and then passes it on in order', async () => {
    const old = await open();
    await echoOf(old, 'first');
    relay.cut('hold');
    old.write('one ');
    const fresh = (await open()).end('three');
    await sleep(50);
    old.end('two');
    await sleep(50);
    expect([heard, hits]).to.eql(['first', ['hold']]);
    await relay.restore();
    expect((await Promise.all([buffer(old), buffer(fresh)])).map(String)).to.eql(['one two', 'three']);
  });

  it("holds the server's words too, which are no sign that the client was hit", async () => {
    const client = await open();
    await echoOf(client, 'first');
    relay.cut('hold');
    apiSockets[0].write('event');
    const event = once(client, 'data').then(String);
    expect(await Promise.race([event, sleep(100, 'nothing')])).to.equal('nothing');
    expect(hits).to.eql([]);
    await relay.restore();
    expect(await event).to.equal('event');
  });

  it('closes the connection when the API server is not there', async () => {
    await new Promise((resolve) => api.close(resolve));
    await closed(await open());
  });
});

describe("the kind worker's kubeconfig", () => {
  it('names the relay, and keeps the rest', () => {
    const baseline = [
      'clusters: [{ name: default, cluster: { server: "https://a-control-plane:6443", certificate-authority-data: Y2E= } }]',
      'users: [{ name: default, user: { client-certificate: /var/lib/kubelet/pki/kubelet-client-current.pem } }]',
    ].join('\n');
    expect(parseYaml(kubeletKubeconfig(baseline))).to.eql(parseYaml(baseline.replace('a-control-plane:6443', '127.0.0.1:6444')));
  });
});
