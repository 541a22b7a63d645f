// npm run prints -- FOLDER... [--save]: holds each bug's clues to the rounds of these runs, of `prove` or of `run`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { Command } from 'commander';
import { stringify } from 'yaml';
import type { Bug, Clue } from '../../lib/bugs/bug.ts';
import { ClueFinder, squeezed } from '../../lib/bugs/clues.ts';
import { RecordCutter } from '../../lib/bugs/records.ts';
import { BUGS, bugOf } from '../../lib/bugs/catalogue.ts';
import { Diagnosis } from '../../lib/bugs/diagnosis.ts';
import { releaseIn, runtimeIn, standingOf } from '../../lib/bugs/releases.ts';
import { openRoundFile, readRecording } from '../../lib/recording/file.ts';
import { entriesOf } from '../../lib/recording/recording.ts';
import { programOf } from '../../lib/report/evidence/gather.ts';
import { readSavedRun } from '../../lib/report/store/saved-run.ts';

/** What a user could paste of a round: the logs, the Events, and each state of each pod. */
async function pasteOf({ recording, logs }, files: Map<string, string>) {
  const entries = await readRecording(files.get(recording));
  const events = entriesOf(entries, 'event').map(({ reason, message }) => `  Warning  ${reason}  5s  kubelet  ${message}\n`);
  const pods = entriesOf(entries, 'pod').map(({ pod }) => `---\n${stringify(pod, { sortMapEntries: true })}`);
  const own = logs.filter((path) => ['kubelet', 'runtime'].includes(programOf(path)));
  const verbose = [...(await Promise.all(own.map((path) => text(openRoundFile(files.get(path)))))), ...events, ...pods].join('');
  // Rounds log at -v=4, and a line does not tell its own level. So none of the kubelet's info lines is taken to show by default.
  return { verbose, usual: verbose.replace(/^I\d{4} .*\n(\t.*\n| >.*\n)*|^time="[^"]+" level=debug .*\n/gm, '') };
}

function diagnosed(paste: string, versions?) {
  const diagnosis = new Diagnosis(BUGS);
  const cutter = diagnosis.open('paste');
  cutter.write(paste);
  cutter.end();
  return diagnosis.candidates(versions);
}

/** The first record of each of a bug's clues. */
function recordsOf(bug: Bug, paste: string) {
  const [finder, found] = [new ClueFinder([bug]), new Map<Clue, string>()];
  const cutter = new RecordCutter(({ text }) => {
    for (const { clue } of finder.find(squeezed(text))) found.set(clue, found.get(clue) ?? text);
  });
  cutter.write(paste);
  cutter.end();
  return found;
}

const isProven = ({ kind }: Clue) => kind !== 'context' && kind !== 'reported';

const flaws: string[] = [];
const tally = { first: 0, amongThree: 0, printing: 0, likely: 0, sound: 0 };

function checkAffected(bug, { usual, verbose }, versions, save: boolean) {
  const [byDefault, all] = [diagnosed(usual, versions), diagnosed(verbose, versions)];
  const [usualRecords, allRecords] = [recordsOf(bug, usual), recordsOf(bug, verbose)];
  for (const clue of bug.clues.filter(isProven))
    if (!(clue.kind === 'verbose' ? allRecords : usualRecords).has(clue))
      flaws.push(`${bug.id}: The affected release does not print "${clue.says[0]}".`);
  if (!bug.clues.some(isProven)) return;
  const candidates = byDefault.some((each) => each.bug === bug) ? byDefault : all;
  const rank = candidates.findIndex((each) => each.bug === bug);
  tally.printing++;
  tally.first += Number(rank === 0);
  tally.amongThree += Number(rank >= 0 && rank < 3);
  tally.likely += Number(candidates[rank]?.confidence === 'likely');
  if (rank > 0)
    console.log(
      `${bug.id} comes after ${candidates
        .slice(0, rank)
        .map((each) => each.bug.id)
        .join(', ')}.`,
    );
  if (rank >= 3) flaws.push(`${bug.id}: It is not among the first three.`);
  for (const other of all.filter((each) => each.bug !== bug && each.confidence === 'likely'))
    console.log(`${bug.id}: ${other.bug.id} is likely too.`);
  const records = new Set(
    [...new Map([...allRecords, ...usualRecords]).values()].map((each) =>
      each.replace(/^spec:\n( .*\n)*|^ {2}managedFields:\n( {4}.*\n)*/gm, ''),
    ),
  );
  if (save) writeFileSync(`test/fixtures/prints/${bug.id}.log`, [...records].join(''));
}

/** It is diagnosed with no version, which could only excuse a clue. */
function checkSound(spec: string, { verbose }, versions, isOfProof: boolean) {
  tally.sound++;
  // A release that is sound for one spec has other bugs, which that spec may set off.
  const others = BUGS.filter((bug) => bug.id !== spec && standingOf(bug, versions) === 'has');
  for (const { bug, confidence } of diagnosed(verbose.replace(/ersion|starting containerd|:\/\/\d/g, ''))) {
    if (confidence === 'likely' && others.includes(bug))
      console.log(`${spec}: ${bug.id} is likely, and this release has that bug.`);
    else if (confidence === 'likely') flaws.push(`${spec}: ${bug.id} is likely in a sound round.`);
  }
  for (const { says, kind } of isOfProof && bugOf(spec) ? recordsOf(bugOf(spec), verbose).keys() : [])
    if (kind !== 'context' && kind !== 'trigger' && !others.some(({ clues }) => clues.some((each) => each.says[0] === says[0])))
      flaws.push(`${spec}: Its sound round prints "${says[0]}" too.`);
}

async function check(folders: string[], { save = false }) {
  if (save) mkdirSync('test/fixtures/prints', { recursive: true });
  for (const folder of folders) {
    const { run, files } = await readSavedRun(folder);
    const read = new Set();
    for (const { spec, verdict, proof, rounds } of run.results) {
      const [round, agent, bug] = [rounds[0], proof?.agent ?? run.agent, bugOf(spec)];
      const isAffected = proof?.role === 'affected' && proof.holds && bug?.clues.length;
      if (!round?.recording || read.has(round.recording) || (!isAffected && verdict !== 'pass')) continue;
      read.add(round.recording);
      const versions = {
        kubelet: releaseIn(agent.kubelet.version),
        ...runtimeIn(`${agent.runtime.name} ${agent.runtime.version}`),
      };
      const paste = await pasteOf(round, files);
      if (isAffected) checkAffected(bug, paste, versions, save);
      else checkSound(spec, paste, versions, proof?.role === 'fixed' || proof?.role === 'control');
    }
  }
  const { printing, first, amongThree, likely, sound } = tally;
  console.log(
    `Of ${printing} bugs that print something, ${first} came first, ${amongThree} among three, and ${likely} were likely.`,
  );
  console.log([`${sound} sound rounds were read.`, ...flaws].join('\n'));
  process.exitCode = flaws.length > 0 || printing + sound === 0 ? 1 : 0;
}

await new Command('prints')
  .argument('<folder...>')
  .option('--save', 'write the records that matched to test/fixtures/prints')
  .action(check)
  .parseAsync();
