/** Bad usage or input, or a machine that cannot do what was asked. Its message alone is printed, and the exit code is 2. */
export class UsageError extends Error {}

/** No judgement is possible: the cluster did not come up, or the fault did not land. */
export class Inconclusive extends Error {}

/** The node did not do what a spec waited for. If a reference beside it did, that is the agent's failure. */
export class Stalled extends Inconclusive {}

/** The text of whatever was thrown. */
export function messageOf(error: unknown): string {
  // A WebSocket fails with an event that has a message, and is no Error.
  return String((error as { message?: unknown } | undefined)?.message ?? error);
}
