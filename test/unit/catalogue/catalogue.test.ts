import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { incompatibility } from '../../../lib/agent/versions.ts';
import { STANDING_CHECKS } from '../../../lib/judge/invariants/invariants.ts';
import { UsageError } from '../../../lib/errors.ts';
import { loadCatalogue, selectSpecs } from '../../../lib/spec/catalogue/catalogue.ts';
import { FEATURES } from '../../../lib/spec/needs.ts';
import { proofSides } from '../../../lib/runner/proof-sides.ts';
import { ABILITIES } from '../../../lib/node/node.ts';
import { UNREPORTED } from '../../../lib/spec/spec.ts';
import { hasFix } from '../../../lib/judge/verdict/remedy.ts';
import { exampleSpec } from '../../fixtures/rounds.ts';
import { SEEDED } from '../../fixtures/support.ts';

const KEBAB = /^[a-z0-9]+(-[a-z0-9]+)*$/;
const ids = (specs) => specs.map(({ id }) => id);

describe('the catalogue', () => {
  let specs;
  before(async () => void (specs = await loadCatalogue()));

  it('has one spec for each file, named as the file is', () => {
    const files = readdirSync(new URL('../../../suites', import.meta.url), { recursive: true }).filter((file) =>
      file.endsWith('.spec.ts'),
    );
    expect(ids(specs)).to.deep.equal(files.sort().map((file) => basename(file, '.spec.ts')));
  });

  it('has ids that are unique, fit for a folder, and never a tag', () => {
    expect(new Set(ids(specs)).size).to.equal(specs.length);
    const tags = specs.flatMap((spec) => spec.tags);
    for (const name of [...ids(specs), ...tags]) expect(name).to.match(KEBAB);
    expect(ids(specs).filter((id) => tags.includes(id))).to.deep.equal([]);
  });

  it('has exactly the five core specs', () => {
    expect(ids(selectSpecs(specs, ['core']).specs)).to.have.members([
      'prune-during-termination',
      'orphaned-sandbox-restart',
      'static-pod-readd',
      'slow-deletion',
      'pause-image-gc',
    ]);
  });

  it('gives each spec its texts, an upstream issue and abilities that exist', () => {
    for (const { id, title, story, symptom, remedy, workaround, upstream, needs, checks } of specs) {
      for (const text of [title, story, symptom, workaround?.advice ?? remedy, ...Object.values(checks)])
        expect(text, id).to.match(/\w+ \w+/);
      if (upstream !== UNREPORTED) expect(upstream, id).to.match(/^[\w.-]+\/[\w.-]+#\d+$/);
      expect(Object.keys({ ...ABILITIES, ...FEATURES }), id).to.include.members(needs);
    }
  });

  it('advises an upgrade only through `upgrades`, which knows what the agent has', () => {
    for (const { id, remedy, workaround } of specs)
      expect(`${remedy} ${workaround?.advice}`, id).not.to.match(/upgrade|downgrade|or later|\d passes/i);
  });

  it('advises no release that was seen to have the bug', () => {
    const grid = JSON.parse(readFileSync(new URL('../../../docs/grid.json', import.meta.url), 'utf8'));
    for (const { id, upgrades = [] } of specs) {
      const whole = upgrades.filter(({ advice }) => advice === undefined);
      for (const [column, verdict] of Object.entries(whole.length > 0 ? (grid[id] ?? {}) : {})) {
        const [, kubelet, name, version] = /^(\S+) ([\w-]+)@([\d.]+)/.exec(column);
        const agent = { kubelet: { version: kubelet }, runtime: { name, version }, controlPlane: kubelet };
        if (whole.every((upgrade) => hasFix(upgrade, agent)))
          expect(verdict, `${id} on ${column}`).not.to.be.oneOf(['fail', 'known']);
      }
    }
  });

  it('proves each spec by an absolute check of its own', () => {
    const reserved = [...Object.keys(STANDING_CHECKS), 'no-slower-than-reference', 'does-as-reference'];
    for (const { id, checks, relative = [], proof } of specs) {
      expect(Object.keys(checks), id).to.include.members([proof.fails, ...relative]);
      expect(relative, id).not.to.include(proof.fails);
      expect(checks, id).not.to.have.any.keys(reserved);
    }
  });

  it('declares the named check of each open bug as known', () => {
    for (const { id, known = [], proof } of specs.filter(({ proof }) => proof.fixed === null))
      expect(known, id).to.include(proof.fails);
  });

  it('lets no spec share a cluster that changes its settings or needs the whole node', () => {
    for (const { id, setup, needs } of specs.filter(({ sharesCluster }) => sharesCluster)) {
      expect(setup, id).to.equal(undefined);
      expect(
        ['static-pods', 'cri-faults', 'pod-files', 'runtime-edits', 'registry', ...Object.keys(FEATURES)],
        id,
      ).to.include.members(needs);
    }
  });

  it('proves each spec on two different agents that can run', () => {
    for (const spec of specs) {
      expect(spec.proof.affected, spec.id).not.to.deep.equal(spec.proof.fixed);
      for (const { agent } of proofSides(spec).slice(0, 2))
        expect(incompatibility(agent.kubelet.version, agent.runtime)).to.equal(undefined);
    }
  });
});

describe('selectSpecs', () => {
  const catalogue = [
    exampleSpec({ id: 'slow-deletion', tags: ['core', 'termination'] }),
    exampleSpec({ id: 'pause-image-gc', tags: ['core', 'images'] }),
    exampleSpec({ id: 'second-sigterm', tags: ['termination'] }),
  ];
  const select = (names, skips) => {
    const { specs, required } = selectSpecs(catalogue, names, skips);
    return { ids: ids(specs), required };
  };

  it('takes every spec by default, and requires none', () => {
    expect(select([])).to.deep.equal({ ids: ids(catalogue), required: [] });
  });

  it('requires what was asked for by id or through core, but not through another tag', () => {
    expect(select(['core']).required).to.deep.equal(['slow-deletion', 'pause-image-gc']);
    expect(select(['termination', 'second-sigterm'])).to.deep.equal({
      ids: ['slow-deletion', 'second-sigterm'],
      required: ['second-sigterm'],
    });
  });

  it('neither runs nor requires what is skipped', () => {
    expect(select(['core'], ['termination'])).to.deep.equal({ ids: ['pause-image-gc'], required: ['pause-image-gc'] });
  });

  it('refuses an unknown name, among the skips too, and offers the nearest', () => {
    expect(() => select(['slow-deleton'])).to.throw(UsageError, 'no spec or tag "slow-deleton". Did you mean slow-deletion?');
    expect(() => select([], ['imges'])).to.throw(UsageError, 'Did you mean images?');
    expect(() => select(['pause'])).to.throw(UsageError, 'Did you mean pause-image-gc?');
    for (const name of ['', '.*', 'zzzzzz'])
      expect(() => select([name])).to.throw(UsageError, `"${name}". podproof list shows them all.`);
  });

  it("gives each spec once and in the catalogue's order, however it was asked for", () => {
    const names = fc.array(fc.constantFrom(...ids(catalogue), 'core', 'termination', 'images'), { maxLength: 4 });
    const property = fc.property(names, names, (asked, skips) => {
      const selection = select(asked, skips);
      const skipped = skips.length === 0 ? [] : select(skips).ids;
      const wanted = asked.length === 0 ? ids(catalogue) : asked.flatMap((name) => select([name]).ids);
      expect(selection.ids).to.deep.equal(ids(catalogue).filter((id) => wanted.includes(id) && !skipped.includes(id)));
      expect(selection.ids).to.include.members(selection.required);
    });
    fc.assert(property, SEEDED);
  });
});
