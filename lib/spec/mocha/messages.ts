// What passes between a test in mocha and the engine's process. All of it is JSON.

/** The fields of the error that a test throws. */
export interface Failure {
  name: string;
  message: string;
  /** Stack frames, each as `what (path:line:column)`. */
  frames: string[];
  expected?: string;
  actual?: string;
}

export type Answer = { state: 'passed' } | { state: 'pending' } | { state: 'failed'; failure: Failure };

/** `finish` is answered for the run as a whole, once the clusters are gone. */
export type Question = { kind: 'play'; file: string } | { kind: 'finish' };

export interface Numbered<Content> {
  number: number;
  content: Content;
}

/** For trouble that is no verdict on the agent. */
export function troubleAnswer(message: string, file?: string): Answer {
  return { state: 'failed', failure: { name: 'Error', message, frames: file === undefined ? [] : [`${file}:1:1`] } };
}
