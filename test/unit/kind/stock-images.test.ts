import { expect } from 'chai';
import semver from 'semver';
import { PINS } from '../../../lib/agent/programs/catalogue.ts';
import { kindFor, stockImageFor, stockImages } from '../../../lib/providers/kind/stock-images.ts';

describe('stock node images', () => {
  it('lists each version and each digest once, oldest first', () => {
    const versions = stockImages().map(({ version }) => version);
    expect(versions).to.eql(semver.sort([...new Set(versions)]));
    expect(new Set(stockImages().map(({ image }) => image.split('@')[1])).size).to.equal(versions.length);
  });

  it('has the default version, and every line from 1.19 to the newest that podproof knows', () => {
    expect(stockImageFor(PINS.kubernetes.version)?.image).to.include(`:v${PINS.kubernetes.version}@sha256:`);
    for (let minor = 19; minor <= semver.coerce(PINS.kubernetes.newestKnown).minor; minor++)
      expect(stockImageFor(`1.${minor}`)?.image).to.include(`:v1.${minor}.`);
  });

  it('takes a version exactly, and the newest of a line by number', () => {
    expect(stockImageFor('1.33.4')?.version).to.equal('1.33.4');
    expect(stockImageFor('v1.32')?.version).to.equal('1.32.11');
  });

  it('boots a stock image with the kind that published it, and an older one with the pinned kind', () => {
    const kinds = ['1.21.14', '1.34.3', '1.34.11', '1.36.1', '1.37.0'].map((version) =>
      kindFor(stockImageFor(version).image, version),
    );
    expect(kinds).to.eql([PINS.kind.version, PINS.kind.version, '0.33.0', '0.32.0', '0.33.0']);
  });

  it("boots any other image of 1.36 or later with the newest kind, which writes kubeadm's v1beta4", () => {
    const kinds = ['1.35.8', '1.36.0', '1.99.0-alpha.1.5+abc'].map((version) => kindFor('mine:1', version));
    expect(kinds).to.eql([PINS.kind.version, '0.33.0', '0.33.0']);
  });

  it('gives no neighbour in place of a version that it lacks', () => {
    for (const version of ['1.31.1', '1.3', '1.18', '1.34.3-rc.0', '']) expect(stockImageFor(version), version).to.be.undefined;
  });
});
