import { expect } from 'chai';
import { MockAgent } from 'undici';
import { Downloader } from '../../../lib/agent/programs/downloader.ts';
import { rejection } from '../../fixtures/support.ts';

const TAGS = 'api.github.com/repos/containerd/containerd/git/matching-refs/tags/v';

describe("GitHub's API", () => {
  /** A downloader with no network, whose every request `reply` answers by its Authorization header. */
  function downloaderWith(env: NodeJS.ProcessEnv, reply = (authorization = 'anonymous') => [200, authorization]) {
    const network = new MockAgent();
    network.disableNetConnect();
    network
      .get(/./)
      .intercept({ path: /./ })
      .reply(({ headers }) => {
        const [statusCode, data, more] = reply(new Headers(headers).get('authorization') ?? undefined);
        return { statusCode, data, responseOptions: { headers: more } };
      })
      .persist();
    return new Downloader({ env }, network);
  }

  it('is sent GH_TOKEN, or else GITHUB_TOKEN', async () => {
    expect(await downloaderWith({ GITHUB_TOKEN: 'one' }).text(TAGS)).to.equal('Bearer one');
    expect(await downloaderWith({ GITHUB_TOKEN: 'one', GH_TOKEN: 'two' }).text(TAGS)).to.equal('Bearer two');
  });

  it('is alone in getting the token: no mirror does, and no other host', async () => {
    expect(await downloaderWith({ GITHUB_TOKEN: 'one', PODPROOF_MIRROR: 'http://127.0.0.1:8080' }).text(TAGS)).to.equal(
      'anonymous',
    );
    expect(await downloaderWith({ GITHUB_TOKEN: 'one' }).text('dl.k8s.io/release/stable.txt')).to.equal('anonymous');
  });

  it("gets no token of another server's, and none that is malformed", async () => {
    for (const env of [{ GITHUB_TOKEN: 'one', GITHUB_SERVER_URL: 'https://git.example' }, { GITHUB_TOKEN: 'one\ntwo' }])
      expect(await downloaderWith(env).text(TAGS)).to.equal('anonymous');
  });

  it('is asked again without a token that it rejects', async () => {
    const downloader = downloaderWith({ GITHUB_TOKEN: 'old' }, (authorization) => (authorization ? [401, ''] : [200, '[]']));
    expect(await downloader.text(TAGS)).to.equal('[]');
  });

  it('is said to need a token when its limit is used up', async () => {
    const downloader = downloaderWith({}, () => [403, '', { 'x-ratelimit-remaining': '0' }]);
    expect((await rejection(downloader.text(TAGS))).message).to.match(/HTTP 403.*Set GITHUB_TOKEN/);
  });
});
