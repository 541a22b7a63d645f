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
