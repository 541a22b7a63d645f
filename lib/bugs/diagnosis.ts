// From text to the bugs that fit it.
import { type Bug, type Clue, worstFirst } from './bug.ts';
import { ClueFinder, squeezed } from './clues.ts';
import { type LogRecord, RecordCutter } from './records.ts';
import { releaseIn, runtimeIn, type Standing, standingOf, type Versions } from './releases.ts';

const LIKELY = 3;
const STANDING_WEIGHT: Record<Standing, number> = { has: 0.25, unknown: 0, lacks: -1.5 };
/** Of each program. A log of one node has one or two. */
const MOST_VERSIONS = 20;

const KUBELET_VERSION =
  /(?:kubeletVersion\\*"?[=:]\s*\\*"?|Kubelet Version:\s+|server\.go:\d+\] Version: |Starting k3s |Ready\S*\s+\S+\s+\d\w+\s+)v(\d+\.\d+\.\d+)/g;
const RUNTIME_VERSION =
  /\b(containerd|docker|cri-o):\/\/v?(\d+\.\d+\.\d+)|containerRuntime="?(containerd|docker|cri-o)"? version="?v?(\d+\.\d+\.\d+)|starting (containerd)".{0,80}? version="?v?(\d+\.\d+\.\d+)/g;

export interface Sighting extends LogRecord {
  file: string;
  clue: Clue;
  /** Where the clue begins, as `Match` has it. */
  words: string;
  count: number;
}

export interface Candidate<Found = Bug> {
  bug: Found;
  confidence: 'likely' | 'possible';
  standing: Standing;
  /** The first of each clue. */
  sightings: Sighting[];
}

type Findable = Pick<Bug, 'clues' | 'has' | 'impact' | 'heals'>;

/** It keeps one record for each clue, however much it reads. */
export class Diagnosis<Found extends Findable = Bug> {
  private readonly finder: ClueFinder<Found>;
  private readonly seen = new Map<Found, Map<Clue, Sighting>>();
  private readonly kubelets = new Set<string>();
  private readonly runtimes = new Set<string>();

  constructor(bugs: Found[]) {
    this.finder = new ClueFinder(bugs);
  }

  /** Give it the file's text in any pieces, and then end it. */
  open(file: string): RecordCutter {
    return new RecordCutter((record) => this.read(record, file));
  }

  private read(record: LogRecord, file: string): void {
    if (/ersion|:\/\/v?\d+\.|k3s v|Ready.* v1\./.test(record.text.slice(0, 16_384))) this.noteVersions(record.text);
    for (const { bug, clue, words } of this.finder.find(squeezed(record.text))) {
      const clues = this.seen.get(bug) ?? this.seen.set(bug, new Map()).get(bug)!;
      const first = clues.get(clue);
      if (first) first.count++;
      else clues.set(clue, { ...record, file, clue, words, count: 1 });
    }
  }

  private noteVersions(text: string): void {
    for (const [, version] of text.matchAll(KUBELET_VERSION))
      if (this.kubelets.size < MOST_VERSIONS) this.kubelets.add(releaseIn(version!) ?? '*');
    for (const [, ...parts] of text.matchAll(RUNTIME_VERSION))
      if (this.runtimes.size < MOST_VERSIONS) this.runtimes.add(parts.filter(Boolean).join('@'));
  }

  /** Each pair of a kubelet and a runtime that the text may be of. What is `given` comes before what it says. */
  nodes({ kubelet, ...runtime }: Versions = {}): Versions[] {
    const kubelets = kubelet ? [kubelet] : this.kubelets.size > 0 ? [...this.kubelets] : [undefined];
    const runtimes = Object.keys(runtime).length > 0 || this.runtimes.size === 0 ? [runtime] : [...this.runtimes].map(runtimeIn);
    return kubelets.flatMap((each) => runtimes.map((other) => ({ ...(each && { kubelet: each }), ...other })));
  }

  /** Best first. */
  candidates(given?: Versions): Candidate<Found>[] {
    const nodes = this.nodes(given);
    const scored = [...this.seen].flatMap(([bug, clues]) => {
      const sightings = strongestOfEach([...clues.values()]);
      const own = sightings.filter(({ clue }) => clue.kind !== 'context');
      const standings = nodes.map((node) => standingOf(bug, node));
      const standing = (['has', 'unknown'] as const).find((each) => standings.includes(each)) ?? 'lacks';
      // The other clues raise a bug's rank, and never make it likely.
      const proven = own.filter(({ clue }) => (clue.kind ?? 'verbose') === 'verbose' && clue.weight > 1);
      const isLikely = standing !== 'lacks' && weightOf(proven) >= LIKELY;
      const score = weightOf(sightings) + STANDING_WEIGHT[standing] + (isLikely ? LIKELY : 0);
      return own.length > 0 && weightOf(own) + STANDING_WEIGHT[standing] > 0
        ? [{ bug, confidence: isLikely ? 'likely' : 'possible', standing, sightings, score } as const]
        : [];
    });
    return scored.sort((a, b) => b.score - a.score || worstFirst(a.bug, b.bug));
  }
}

/** A record that has two clues of one bug counts for the stronger. */
function strongestOfEach(sightings: Sighting[]): Sighting[] {
  return sightings
    .sort((a, b) => b.clue.weight - a.clue.weight)
    .filter(({ file, line }, index) => sightings.findIndex((other) => other.file === file && other.line === line) === index);
}

function weightOf(sightings: Sighting[]): number {
  return sightings.reduce((sum, { clue }) => sum + clue.weight, 0);
}

/** For a search box: the bugs that fit a pasted error, and then those of whose clues it is a part. */
export function bugsFor<Found extends Findable>(query: string, bugs: Found[]): Found[] {
  const [diagnosis, words] = [new Diagnosis(bugs), squeezed(query)];
  const cutter = diagnosis.open('');
  cutter.write(query);
  cutter.end();
  const isPart = ({ says, kind }: Clue): boolean => kind !== 'context' && says.some((each) => squeezed(each).includes(words));
  const having = /\S\s+\S/.test(query) && words ? bugs.filter(({ clues }) => clues.some(isPart)) : [];
  return [...new Set([...diagnosis.candidates().map(({ bug }) => bug), ...having])];
}
