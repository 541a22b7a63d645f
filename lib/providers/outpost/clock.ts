/**
 * Puts readings of the outpost's clock on the harness's. The quickest message so far sets the offset, so a time is late by that
 * message's way, and never early: nothing is recorded before the request that caused it, or after its own arrival.
 */
export function clockMatcher(now: () => number): (reading: number) => number {
  let offset = Infinity;
  return (reading) => {
    offset = Math.min(offset, now() - reading);
    return Math.round((reading + offset) * 10) / 10;
  };
}
