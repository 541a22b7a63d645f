import { addAbortListener } from 'node:events';
import pRetry from 'p-retry';
import { Inconclusive, messageOf } from '../errors.ts';
import { scaled } from '../time-scale.ts';

const INTERVAL_MS = 125;

/** Repeats a set-up step until it works. Checks never go through here. */
export async function untilSetUp<T>(what: string, limitMs: number, signal: AbortSignal, step: () => Promise<T>): Promise<T> {
  try {
    return await pRetry(step, { retries: Infinity, factor: 1, minTimeout: INTERVAL_MS, maxRetryTime: scaled(limitMs), signal });
  } catch (error) {
    signal.throwIfAborted();
    throw new Inconclusive(`Waited ${scaled(limitMs) / 1000} s in vain for ${what}: ${messageOf(error)}`);
  }
}

/** Stops waiting for work that others wait for too, and leaves it running. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason as Error));
    void work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}
