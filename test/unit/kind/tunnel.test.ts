import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect } from 'chai';
import fc from 'fast-check';
import { Tunnels } from '../../../lib/node/outpost/tunnel.ts';
import { SEEDED } from './stand-ins.ts';

describe('tunnels', () => {
  let near, far, entrance, service, pieceBytes;
  let count = 0;
  const listen = async (server) => (await once(server.listen(0, '127.0.0.1'), 'listening'), server);

  /** Like the outpost's pipe, it delivers later and in order. */
  const pipeTo = (end) => ({
    tunnelData(id, data) {
      for (let at = 0; at < data.length; at += pieceBytes) setImmediate(end().tunnelData, id, data.subarray(at, at + pieceBytes));
    },
    tunnelClosed: (id) => setImmediate(end().tunnelClosed, id),
  });

  beforeEach(async () => {
    pieceBytes = 4096;
    [near, far] = [new Tunnels(pipeTo(() => far)), new Tunnels(pipeTo(() => near))];
    service = await listen(createServer());
    const { port } = service.address();
    entrance = await listen(
      createServer((socket) => {
        far.add(++count, connect(port, '127.0.0.1'));
        near.add(count, socket);
      }),
    );
  });
  afterEach(() => {
    for (const end of [near, far]) end.closeAll();
    for (const server of [entrance, service]) server.close();
  });

  const dial = () => connect(entrance.address().port, '127.0.0.1');
  const open = async () => [dial(), ...(await once(service, 'connection'))];

  it('carries bytes whole both ways, however they are cut, and keeps connections apart', async () => {
    const chunks = fc.array(fc.uint8Array({ minLength: 1, maxLength: 300, size: 'max' }), { minLength: 1, maxLength: 6 });
    const talks = fc.array(fc.tuple(chunks, chunks), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(talks, fc.integer({ min: 1, max: 200 }), async (conversations, size) => {
      pieceBytes = size;
      const pairs = [];
      while (pairs.length < conversations.length) pairs.push(await open());
      const converse = async ([request, response], index) => {
        const [client, server] = pairs[index];
        let heard = Buffer.alloc(0);
        server.on('data', (data) => {
          heard = Buffer.concat([heard, data]);
          if (heard.length < Buffer.concat(request).length) return;
          for (const chunk of response) server.write(chunk);
          server.end();
        });
        for (const chunk of request) client.write(chunk);
        expect([await buffer(client), heard]).to.eql([Buffer.concat(response), Buffer.concat(request)]);
      };
      await Promise.all(conversations.map(converse));
    });
    await fc.assert(property, { ...SEEDED, numRuns: 25 });
  });

  it("delivers a client's last bytes before its close", async () => {
    const [client, server] = await open();
    const last = Buffer.alloc(500_000, 'last words');
    client.end(last);
    expect((await buffer(server)).equals(last)).to.be.true;
  });

  it('closes the client when the service resets the connection, or does not listen', async () => {
    const [client, server] = await open();
    server.resetAndDestroy();
    expect(await buffer(client)).to.have.length(0);
    service.close();
    expect(await buffer(dial())).to.have.length(0);
  });

  it('closes every connection of its own end, and drops what comes for one later', async () => {
    const clients = [(await open())[0], (await open())[0]];
    near.closeAll();
    near.tunnelData(count, Buffer.from('late'));
    near.tunnelClosed(count);
    expect(await Promise.all(clients.map((client) => buffer(client)))).to.eql([Buffer.alloc(0), Buffer.alloc(0)]);
  });
});
