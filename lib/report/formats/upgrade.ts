import { impactName } from '../../bugs/bug.ts';
import type { Run } from '../../judge/results.ts';
import { isJudgedWhole } from '../../judge/verdict/baseline.ts';
import { changeLines, workloadLines } from '../changes.ts';
import { printableLine } from '../printable.ts';
import {
  bugIn,
  conclusionOf,
  droppedSettings,
  type Effect,
  effectsOf,
  limitsOf,
  quietInPlace,
  quietTimes,
  startFailures,
} from '../upgrade-findings.ts';

export function upgradeScreen(run: Run): string {
  const { agent, reference, results, compared } = run;
  const nothing = results.some(isJudgedWhole) ? 'nothing' : 'not judged';
  const section = (title: string, lines: string[], otherwise = nothing): string =>
    lines.length === 0
      ? `${title}: ${printableLine(otherwise)}`
      : [`${title}:`, ...lines.map((line) => `  ${printableLine(line)}`)].join('\n');
  const ifAny = (title: string, lines: string[]): string[] => (lines.length > 0 ? [section(title, lines)] : []);
  const rows = (effects: Effect[]): string[] =>
    effects.map(({ result, text }) => {
      const bug = bugIn(result);
      return `${result.spec}${bug ? ` (${impactName(bug.impact)})` : ''}: ${text}`;
    });

  const unstarted = startFailures(run);
  const head = [`From ${reference?.label} to ${agent?.label}`, ...unstarted].map(printableLine);
  const { advice, why } = conclusionOf(run);
  const end = `${advice}. ${why}`;
  if (unstarted.length > 0) return [...head, end].join('\n\n');

  const { breaks, slows, inPlace, fixes, leaves } = effectsOf(run);
  return [
    ...head,
    section('It breaks', rows(breaks)),
    section('It changes', changeLines(run), compared?.pods ? `nothing in ${compared.pods} pods` : 'not compared'),
    section('It makes slower', rows(slows), quietTimes(run)),
    ...(agent?.configuration
      ? [
          section(
            'Of your settings, it no longer takes',
            droppedSettings(run),
            reference?.configuration ? 'nothing' : 'not compared',
          ),
        ]
      : []),
    section('It fixes', rows(fixes)),
    section('It leaves broken', rows(leaves)),
    section('Done in place', rows(inPlace), quietInPlace(run)),
    ...ifAny('Workloads', workloadLines(run)),
    ...ifAny('Not judged', limitsOf(run)),
    end,
  ].join('\n\n');
}
