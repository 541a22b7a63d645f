import { setMaxListeners } from 'node:events';
import { Inconclusive } from '../errors.ts';
import type { Entry, EntryOf, Happening } from './entry.ts';
import { type Moment, MomentFinder } from './moments/moment.ts';

/** A spec makes some thousands; a kubelet in a hot loop must not exhaust the harness's memory. */
export const MAX_ENTRIES = 500_000;

/** What happens on one cluster, on one monotonic clock. */
export class Recording {
  readonly entries: Entry[] = [];
  /** Aborted, with the reason, once there is nothing more to learn from the cluster. */
  readonly signal: AbortSignal;
  private readonly ending = new AbortController();
  private readonly listeners = new Set<(entry: Entry) => void>();
  private readonly origin: number;
  private conceal?: (text: string) => string;

  /** With `whole`, it is for a part of that one: it has the same clock, and ends when that does. */
  constructor(whole?: Recording) {
    this.origin = whole?.origin ?? performance.now();
    this.conceal = whole?.conceal;
    this.signal = whole ? AbortSignal.any([this.ending.signal, whole.signal]) : this.ending.signal;
    setMaxListeners(0, this.signal);
  }

  now(): number {
    return Math.round((performance.now() - this.origin) * 10) / 10;
  }

  add(happening: Happening, t: number = this.now()): void {
    if (this.signal.aborted) return;
    const entry = { t, ...this.concealed(happening) };
    this.entries.push(entry);
    for (const listener of this.listeners) listener(entry);
    if (this.entries.length >= MAX_ENTRIES)
      this.end(new Inconclusive(`The recording reached its limit of ${MAX_ENTRIES} entries.`));
  }

  /** From now on each message goes through `conceal`. Names and states, which are one word and are judged, stay as they are. */
  concealWith(conceal: (text: string) => string): void {
    this.conceal = conceal;
  }

  private concealed(happening: Happening): Happening {
    const { conceal } = this;
    if (!conceal) return happening;
    const inMessages = (_key: string, value: unknown): unknown =>
      typeof value === 'string' && /\s/.test(value) ? conceal(value) : value;
    return JSON.parse(JSON.stringify(happening, inMessages)) as Happening;
  }

  /** Every wait rejects with `reason`. The first reason stands. */
  end(reason: Error): void {
    this.ending.abort(reason);
  }

  /** Gives the function that unsubscribes. */
  subscribe(listener: (entry: Entry) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** When the moment came, or undefined if it has not come `patienceMs` after its `since`. */
  async until(moment: Moment, patienceMs: number): Promise<number | undefined> {
    this.signal.throwIfAborted();
    const finder = new MomentFinder(moment);
    return (
      finder.find(this.entries) ??
      new Promise((resolve, reject) => {
        const settle = (): void => {
          clearTimeout(timer);
          unsubscribe();
          this.signal.removeEventListener('abort', settle);
          if (this.signal.aborted) reject(this.signal.reason as Error);
          else resolve(finder.find(this.entries));
        };
        const timer = setTimeout(settle, Math.max(0, moment.since + patienceMs - this.now()));
        const unsubscribe = this.subscribe(() => finder.find(this.entries) !== undefined && settle());
        this.signal.addEventListener('abort', settle);
      })
    );
  }
}

export function entriesOf<Kind extends Entry['kind']>(entries: readonly Entry[], kind: Kind): EntryOf<Kind>[] {
  return entries.filter((entry): entry is EntryOf<Kind> => entry.kind === kind);
}

/** Not the last entry's time, since entries are in order of arrival. */
export function endOf(entries: readonly Entry[]): number {
  return entries.reduce((latest, { t }) => Math.max(latest, t), 0);
}

/** The time of day at the recording's zero. */
export function epochOf(entries: readonly Entry[]): number | undefined {
  const [clock] = entriesOf(entries, 'clock');
  return clock && clock.epochMs - clock.t;
}
