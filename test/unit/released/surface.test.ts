import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { readJson, STORED } from './readings.ts';
import * as surface from './surface.ts';

const ROOT = fileURLToPath(new URL('../../../', import.meta.url));
const SURFACES = { '8d544de': 'surface.json', '3057c2b': '3057c2b/surface.json' };

const flat = (lists: Record<string, string[]>) =>
  Object.entries(lists).flatMap(([name, items]) => [name, ...items.map((item) => `${name}: ${item}`)]);
const without = (items: string[], others: string[]) => items.filter((item) => !others.includes(item));

const KEPT = {
  commands: 'commands, with their arguments, flags, choices and defaults',
  specs: 'spec ids, with their tags and check ids',
  standingChecks: 'checks that every spec gets',
  values: 'exported values',
  types: 'exported types, with their members',
  fields: 'fields of results.json and of a profile',
  packaging: "program, entry points, shipped profiles, and the action's inputs and outputs",
};

/** No user docs showed these. CHANGELOG.md says what to write in their place. */
const REMOVED = ['Spec: knownIfSeen', 'SpecDefinition: knownIfSeen'];

const today = {};
const todays = (part: string) => (today[part] ??= surface[part](ROOT));

for (const [release, file] of Object.entries(SURFACES))
  describe(`what a user of ${release} can name`, () => {
    const RELEASED = readJson(STORED, file);

    for (const [part, what] of Object.entries(KEPT)) {
      it(`is still there: ${what}`, async () => {
        const released = flat(RELEASED[part]);
        const gone = without(released, [...flat(await todays(part)), ...REMOVED]);
        expect(released).not.to.be.empty;
        expect(gone, `Gone:\n${gone.join('\n')}\n`).to.be.empty;
      }).timeout(300_000);
    }

    it('needs no argument or flag that it did not need then', async () => {
      const demands = await todays('demands');
      const ofReleased = Object.fromEntries(Object.keys(RELEASED.demands).map((name) => [name, demands[name] ?? []]));
      expect(without(flat(ofReleased), flat(RELEASED.demands))).to.eql([]);
    });
  });
