import { createLogUpdate } from 'log-update';
import prettyBytes from 'pretty-bytes';
import prettyMilliseconds from 'pretty-ms';
import type { FetchProgress } from '../agent/programs/types.ts';
import { printable, printableLine } from '../report/printable.ts';

/** Control characters and escape sequences, colours included, are dropped from every text. */
export interface Progress {
  /** Shows what the thing named by `key` is doing now. Only `text` is shown. */
  update(key: string, text: string): void;
  /** Drops the live line, and prints a lasting one if there is a text. */
  finish(key: string, text?: string): void;
  line(text: string): void;
  /** Needs no `this`, so it can be passed as `onProgress`. */
  onFetch: (progress: FetchProgress) => void;
  /** Clears the live lines. Call it before anything else prints. */
  close(): void;
}

interface Display {
  show(key: string, text: string): void;
  drop(key: string): void;
  print(text: string): void;
  close(): void;
}

const REDRAW_MS = 200;
/** Often enough for a CI log to show life, and seldom enough to keep it short. */
const PLAIN_LINE_EVERY_MS = 30_000;

export function openProgress(stream: NodeJS.WriteStream): Progress {
  // A reader that went away, as in `podproof run | head`, must not end the run. Errors come late, so this stays after close.
  stream.on('error', () => {});
  const { CI = '', TERM } = process.env;
  const live = stream.isTTY && stream.columns > 0 && TERM !== 'dumb' && ['', '0', 'false'].includes(CI);
  const display = live ? liveDisplay(stream) : plainDisplay(stream);
  const fetched = new Set<string>();
  let closed = false;

  const progress: Progress = {
    update(key, text) {
      if (!closed) display.show(key, printableLine(text));
    },
    finish(key, text) {
      display.drop(key);
      if (text !== undefined) progress.line(text);
    },
    line: (text) => display.print(printable(text)),
    onFetch(fetch) {
      const key = `fetch ${fetch.label}`;
      // Every agent that needs a package reports its one download.
      if (fetched.has(key)) return;
      if (fetch.stage !== 'done') return progress.update(key, fetchText(fetch));
      fetched.add(key);
      progress.finish(key, `Fetched ${fetch.label}`);
    },
    close() {
      closed = true;
      display.close();
    },
  };
  return progress;
}

function fetchText({ label, stage, bytes, totalBytes }: FetchProgress): string {
  const sizes = bytes ? ` ${prettyBytes(bytes)}${totalBytes ? ` of ${prettyBytes(totalBytes)}` : ''}` : '';
  return `Fetching ${label}: ${stage}${sizes}`;
}

function liveDisplay(stream: NodeJS.WriteStream): Display {
  // A hidden cursor would stay hidden after a SIGKILL.
  const frame = createLogUpdate(stream, { showCursor: true });
  const running = new Map<string, { text: string; since: number }>();

  function redraw(): void {
    const lines = [...running.values()].map(({ text, since }) => {
      const seconds = Math.floor((performance.now() - since) / 1000);
      return `  ${text}${seconds > 0 ? ` (${prettyMilliseconds(seconds * 1000)})` : ''}`;
    });
    if (lines.length > 0) frame(lines.join('\n'));
    else frame.clear();
  }
  const timer = setInterval(redraw, REDRAW_MS).unref();

  return {
    show(key, text) {
      const before = running.get(key);
      running.set(key, { text, since: before?.since ?? performance.now() });
      if (!before) redraw();
    },
    drop(key) {
      if (running.delete(key)) redraw();
    },
    // log-update's own `persist` would cut a text that is taller than the window.
    print(text) {
      frame.clear();
      stream.write(`${text}\n`);
      redraw();
    },
    close() {
      clearInterval(timer);
      running.clear();
      frame.clear();
    },
  };
}

function plainDisplay(stream: NodeJS.WriteStream): Display {
  const printedAt = new Map<string, number>();
  const print = (text: string): void => void stream.write(`${text}\n`);
  return {
    show(key, text) {
      if (performance.now() - (printedAt.get(key) ?? -Infinity) < PLAIN_LINE_EVERY_MS) return;
      printedAt.set(key, performance.now());
      print(text);
    },
    drop: (key) => void printedAt.delete(key),
    print,
    close: () => printedAt.clear(),
  };
}
