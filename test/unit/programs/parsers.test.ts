import { expect } from 'chai';
import fc from 'fast-check';
import semver from 'semver';
import { PACKAGE_NAMES, PINS } from '../../../lib/agent/programs/catalogue.ts';
import { upstreamVersion } from '../../../lib/agent/programs/debian.ts';
import { isStaticElf } from '../../../lib/agent/programs/machine.ts';
import { checksumFor } from '../../../lib/agent/programs/official.ts';
import { pickMirror } from '../../../lib/agent/programs/private-apt.ts';
import { covers, isRelease, lineOf, nearest, parseVersion } from '../../../lib/agent/programs/versions.ts';
import { UsageError } from '../../../lib/errors.ts';
import { sha256 } from './fixtures.ts';

const check = (property) => fc.assert(property, { seed: 2, numRuns: 200 });
const version = fc.tuple(fc.nat(2), fc.nat(35), fc.nat(12)).map((parts) => parts.join('.'));

describe('versions of programs', () => {
  it('reads a version or a line, with or without its v', () => {
    check(
      fc.property(version, fc.constantFrom('', 'v'), (full, prefix) => {
        expect(parseVersion('runc', prefix + full)).to.equal(full);
        expect(parseVersion('runc', prefix + lineOf(full))).to.equal(lineOf(full));
      }),
    );
  });

  it('refuses whatever has more around it', () => {
    const extra = fc.string({ minLength: 1 }).filter((text) => /[^\dv]/.test(text));
    check(
      fc.property(version, extra, (full, text) => {
        for (const bad of [full + text, text + full, `${full}\n`]) expect(() => parseVersion('runc', bad)).to.throw(UsageError);
      }),
    );
  });

  it('matches a line by whole numbers, and a pre-release only by name', () => {
    expect([covers('1.3', '1.3.7'), covers('1.3', '1.30.3'), covers('1.3', '1.3.0-rc.1')]).to.eql([true, false, false]);
    expect(covers(parseVersion('kubernetes', 'v1.35.0-rc.1'), '1.35.0-rc.1')).to.be.true;
  });

  it('passes over no version in naming the nearest', () => {
    check(
      fc.property(version, fc.array(version), (wanted, versions) => {
        const named = nearest(wanted, versions);
        expect(named).to.have.length.at.most(4).and.not.include(wanted);
        const others = versions.filter((each) => each !== wanted);
        const neighbours = [semver.maxSatisfying(others, `<${wanted}`), semver.minSatisfying(others, `>${wanted}`)];
        expect(named).to.include.members(neighbours.filter(Boolean));
      }),
    );
  });

  it("finds upstream's version in Debian's", () => {
    const suffix = fc.constantFrom('', '-4+b4', '~ds1-6+deb13u1', '+dfsg1-1');
    check(
      fc.property(fc.constantFrom('', '1:'), version, suffix, (epoch, full, end) => upstreamVersion(epoch + full + end) === full),
    );
    expect(upstreamVersion('1.0.0~rc93+ds1-5')).to.be.undefined;
  });

  it('pins a full version of everything, which one of its Debian suites carries', () => {
    for (const name of PACKAGE_NAMES) {
      const { version: pinned, debian } = PINS[name];
      expect(isRelease(pinned), name).to.be.true;
      const starts = Object.values(debian);
      // Debian has only a later kind, which the newest node images take.
      if (starts.length > 0 && name !== 'kind')
        expect(
          starts.filter((start) => covers(start, pinned)),
          name,
        ).to.have.length(1);
    }
  });
});

describe('checksum files', () => {
  it("gives each file its own hash, and never another's", () => {
    const names = fc.uniqueArray(fc.stringMatching(/^[a-c.-]{1,5}z$/), { minLength: 2 });
    check(
      fc.property(names, fc.constantFrom('  ', ' *', '  ./'), fc.constantFrom('\n', '\r\n'), ([absent, ...listed], gap, end) => {
        const text = listed.map((name) => sha256(name) + gap + name + end).join('');
        for (const name of listed) expect(checksumFor(name, text)).to.equal(sha256(name));
        expect(checksumFor(absent!, text)).to.be.undefined;
      }),
    );
  });
});

describe("the mirror in apt's settings", () => {
  const target = (uri, release, more = '') => `Component: main\nRelease: ${release}\nRepo-URI: ${uri}\n${more}\n`;
  const vendor = target('file:/vendor/', 'bookworm') + target('file:/browser/', 'stable');

  it("is told from a vendor's archive, with empty lists too", () => {
    const debian = target('file:/debian/', 'bookworm') + target('file:/debian/', 'bookworm-updates');
    expect(pickMirror(vendor + debian)).to.equal('file:/debian/');
    expect(pickMirror(vendor + target('file:/debian/', 'sid', 'Sourcesentry: /etc/apt/sources.list:1\n'))).to.equal(
      'file:/debian/',
    );
    expect(pickMirror(vendor + target('file:/debian/', 'trixie', 'Origin: Debian\n'))).to.equal('file:/debian/');
  });

  it('is not found on Ubuntu', () => {
    expect(pickMirror(vendor + target('file:/ubuntu/', 'noble') + target('file:/ubuntu/', 'noble-updates'))).to.be.undefined;
  });
});

describe('static programs', () => {
  function elf(segments) {
    const file = Buffer.alloc(64 + 56 * segments.length);
    file.write('\x7fELF\x02\x01', 'latin1');
    file.writeBigUInt64LE(64n, 32);
    file.writeUInt16LE(56, 54);
    file.writeUInt16LE(segments.length, 56);
    segments.forEach((type, index) => file.writeUInt32LE(type, 64 + 56 * index));
    return file;
  }

  it('are those that name no loader, and never a file cut short', () => {
    check(
      fc.property(fc.array(fc.nat(7), { minLength: 1 }), fc.nat(), (segments, cut) => {
        const file = elf(segments);
        expect(isStaticElf(file)).to.equal(!segments.includes(3));
        expect(isStaticElf(file.subarray(0, cut % file.length))).to.be.false;
      }),
    );
  });
});
