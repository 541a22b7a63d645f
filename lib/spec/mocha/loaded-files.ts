// Tells a spec's file that mocha was given from one that something else imports. Only mocha knows which it is, and it says so
// once the file has loaded, in the `require` event of its root suite.
import type { Suite, Test } from 'mocha';
import { type Spec, cases as plainCases, spec as plainSpec, type SpecDefinition } from '../spec.ts';
import { addSpecTest } from './spec-test.ts';
import { type ScenarioSpec, specOfScenario } from '../scenarios/scenario-spec.ts';
import type { SpecContext } from '../context.ts';

/** Kept on mocha's own class, since one process may hold this module twice: as CommonJS, and as an ES module. */
const STATE = Symbol.for('podproof.mocha');

interface State {
  /** Since mocha began to load the present file. */
  specMade: boolean;
}

type SuitePrototype = Suite & { [STATE]?: State };

export function noteSpecMade(): void {
  const probe = probeMocha();
  if (!probe) return;
  const prototype = Object.getPrototypeOf(probe.parent) as SuitePrototype;
  prototype[STATE] ??= watchFiles(prototype, probe.constructor as typeof Test);
  prototype[STATE].specMade = true;
}

/** A test that is declared and taken back. It leads to the classes of the mocha that is running, which may not be podproof's. */
function probeMocha(): Test | undefined {
  const globals = globalThis as { it?: (title: string) => Test | undefined; test?: (title: string) => Test | undefined };
  // Other test runners define `it` too, but no `run`.
  if (!('run' in globals)) return undefined;
  const probe = (globals.it ?? globals.test)?.('podproof');
  if (!probe?.parent) return undefined;
  probe.parent.tests.pop();
  return probe;
}

/**
 * A listener on one root suite would not do. A parallel worker makes a new root for each file, and a file that an earlier one
 * imported is not evaluated again, so its spec would be left out in silence.
 */
function watchFiles(prototype: Suite, testClass: typeof Test): State {
  const state: State = { specMade: false };
  // eslint-disable-next-line @typescript-eslint/unbound-method -- it is called with each suite as `this`
  const emit = prototype.emit as (this: Suite, event: string, ...args: unknown[]) => boolean;
  prototype.emit = function (this: Suite, event: string, ...args: unknown[]): boolean {
    if (event === 'pre-require') state.specMade = false;
    if (event === 'require') {
      const [exported, file] = args as [unknown, string];
      const spec = specIn(exported);
      const cases = [exportIn(exported)].flat().filter((each) => specIn(each)?.case) as Spec[];
      for (const each of cases) addSpecTest(this, testClass, file, each);
      // A file that forgot to export its spec becomes a test too, which fails and says so.
      if (spec || (state.specMade && !declaresTests(this, file))) addSpecTest(this, testClass, file, spec ?? {});
    }
    return emit.call(this, event, ...args);
  };
  return state;
}

/** mocha gives the module where it used `require`, and the default export where it used `import`. */
function exportIn(exported: unknown): unknown {
  return (exported as { default?: unknown } | undefined)?.default ?? exported;
}

function specIn(exported: unknown): Partial<Spec> | undefined {
  const candidate = exportIn(exported) as Partial<Spec> | undefined;
  return typeof candidate?.body === 'function' && 'checks' in candidate ? candidate : undefined;
}

function declaresTests(root: Suite, file: string): boolean {
  return [...root.suites, ...root.tests].some((each) => each.file === file);
}

/** Each spec's file exports one of these as its default. Where mocha is given that file, the spec is one of its tests. */
export function spec<Check extends string>(
  definition: SpecDefinition<Check>,
  body: (context: SpecContext<Check>) => Promise<void>,
): Spec {
  noteSpecMade();
  return plainSpec(definition, body);
}

/** The same for a scenario of `podproof explore`. */
export function scenarioSpec(terms: ScenarioSpec): Spec {
  noteSpecMade();
  return specOfScenario(terms);
}

/** The same for the cases of the lifecycle suite, each of which is a test. */
export const cases: typeof plainCases = (group, definitions) => {
  noteSpecMade();
  return plainCases(group, definitions);
};
