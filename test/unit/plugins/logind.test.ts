import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect } from 'chai';
import { startLogind } from '../../../lib/node/plugins/logind.ts';
import { eventually, scratch } from '../../fixtures/support.ts';

/** As much of a method call as the stand-in reads: its lengths, its serial, and these words. */
function call(serial: number, ...words: string[]) {
  const body = Buffer.concat(
    words.map((word) => Buffer.concat([Buffer.from(Uint32Array.of(word.length).buffer), Buffer.from(`${word}\0`)])),
  );
  return Buffer.concat([Buffer.from([0x6c, 1, 0, 1]), Buffer.from(Uint32Array.of(body.length, serial, 0).buffer), body]);
}

describe('the stand-in for logind', () => {
  const { path } = scratch();
  const closing = [];
  afterEach(() => closing.splice(0).forEach((close) => close()));

  async function start() {
    const [stages, atSystemd] = [[], []];
    const systemd = createServer((client) =>
      client.on('data', (chunk) => {
        atSystemd.push(chunk.toString('latin1'));
        client.write(atSystemd.length === 1 ? 'OK 00\r\n' : "systemd's answer");
      }),
    );
    await once(systemd.listen(path('private')), 'listening');
    const logind = await startLogind(path('bus'), (stage) => stages.push(stage), path('private'));
    const client = connect(path('bus'));
    let heard = '';
    client.on('data', (chunk) => (heard += chunk.toString('latin1')));
    closing.push(() => [client.destroy(), systemd.close(), logind.close()]);
    client.write('\0AUTH\r\nAUTH EXTERNAL 30\r\nBEGIN\r\n');
    client.write(call(1, 'Hello'));
    await eventually(() => heard.includes(':1.1'));
    return { logind, client, stages, atSystemd, heard: () => heard };
  }

  it('lets in a kubelet that offers only EXTERNAL, and tells it of a shutdown', async () => {
    const { logind, client, stages, heard } = await start();
    expect(heard()).to.match(/^REJECTED EXTERNAL\r\nOK /);
    client.write(call(2, 'AddMatch', "type='signal',interface='org.freedesktop.login1.Manager'"));
    await eventually(() => stages.length > 0);
    logind.announce(true);
    await eventually(() => heard().includes('PrepareForShutdown'));
    expect(stages).to.eql(['listening', 'announced']);
  });

  it("passes the cgroup driver on to systemd, and does not take it for the shutdown's listener", async () => {
    const { logind, client, stages, atSystemd, heard } = await start();
    client.write(call(2, 'AddMatch', "type='signal', interface='org.freedesktop.systemd1.Manager'"));
    await eventually(() => heard().includes("systemd's answer"));
    logind.announce(true);
    expect([stages, atSystemd[1].includes('AddMatch'), heard().includes('OK 00\r\n')]).to.eql([[], true, false]);
  });
});
