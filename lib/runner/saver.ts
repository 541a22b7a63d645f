import { setImmediate, setTimeout as sleep } from 'node:timers/promises';

/** After a save it rests this many times as long as the save took, so saving is a small share of any run. */
const REST = 20;
const LONGEST_REST_MS = 5000;

/** Saves soon after each change, and once for all the changes that come meanwhile. */
export class Saver {
  private isStale = false;
  private saving?: Promise<void>;
  private readonly hurry = new AbortController();

  /** `save` never rejects. */
  constructor(private readonly save: () => Promise<void>) {}

  changed(): void {
    this.isStale = true;
    this.saving ??= this.saveWhileStale();
  }

  /** Resolves once every change so far is saved. */
  async flush(): Promise<void> {
    this.hurry.abort();
    await this.saving;
  }

  private async saveWhileStale(): Promise<void> {
    // The cases of one node end together.
    await setImmediate();
    while (this.isStale) {
      this.isStale = false;
      const began = performance.now();
      await this.save();
      const restMs = Math.min(REST * (performance.now() - began), LONGEST_REST_MS);
      await sleep(restMs, undefined, { signal: this.hurry.signal }).catch(() => {});
    }
    this.saving = undefined;
  }
}
