import type { Entry } from '../entry.ts';

/** A moment in a report. Each is a sentence in the past tense, which a time such as `after 9 s` will end. */
export interface MomentWords {
  /** Such as `Pod web was gone`. */
  came: string;
  /** Such as `Pod web was still Terminating`. */
  missing: string | ((entries: readonly Entry[]) => string);
  /** The `what` that they were written for, so that a copy of the moment with another `what` does not use them. */
  of?: string;
}

/** The first time, at or after `since`, at which something is so. It is a pure function of the recording. */
export interface Moment {
  /** A statement, such as `pod web is gone`. */
  what: string;
  since: number;
  /** Without them, a report makes its sentences from `what`. */
  words?: MomentWords;
  /** The pod that it is about, so that a report can say `9 s after the pod was deleted`. */
  pod?: string;
  /** A new reader of entries, which answers whether it is so now, or undefined for an entry that changes nothing. */
  track(): (entry: Entry) => boolean | undefined;
  /** How things stood instead, for a reader of a failure. */
  explain?(entries: readonly Entry[]): string;
  /** The runtime has no watch that all its versions share, so whoever waits for such a moment takes inventories. */
  needsInventory?: boolean;
  /** Likewise, whoever waits for it looks at this path of the node. */
  looksAt?: string;
}

/** Finds a moment in a growing recording, and reads each entry once. */
export class MomentFinder {
  private readonly step: ReturnType<Moment['track']>;
  private read = 0;
  private holds = false;
  private found: number | undefined;

  constructor(private readonly moment: Moment) {
    this.step = moment.track();
  }

  find(entries: readonly Entry[]): number | undefined {
    const { since } = this.moment;
    for (; this.found === undefined && this.read < entries.length; this.read++) {
      const entry = entries[this.read]!;
      if (this.holds && entry.t > since) return (this.found = since);
      this.holds = this.step(entry) ?? this.holds;
      if (this.holds && entry.t >= since) this.found = entry.t;
    }
    return this.found ?? (this.holds ? since : undefined);
  }
}

export function timeOf(moment: Moment, entries: readonly Entry[]): number | undefined {
  return new MomentFinder(moment).find(entries);
}

/** The same moment, with its deadline running from a later time. If it came before that, it counts as come, however late its entry arrives. */
export function timedFrom(since: number, moment: Moment): Moment {
  return {
    ...moment,
    since,
    track() {
      const [finder, read] = [new MomentFinder(moment), [] as Entry[]];
      return (entry) => {
        read.push(entry);
        return finder.find(read) !== undefined;
      };
    },
  };
}

/** The moment of the first entry, at or after `since`, that `matches`. */
export function firstEntry(what: string, since: number, matches: (entry: Entry) => boolean): Moment {
  return { what, since, track: () => (entry) => entry.t >= since && matches(entry) };
}
