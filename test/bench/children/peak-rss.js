// Loaded before a program, it prints the program's peak RSS in bytes as that exits.
import { readFileSync, writeSync } from 'node:fs';
import process from 'node:process';
import { isMainThread } from 'node:worker_threads';

/** getrusage would give the parent's size at the fork, if that is larger. */
function peakRss() {
  return Number(/^VmHWM:\s*(\d+) kB/m.exec(readFileSync('/proc/self/status', 'utf8'))[1]) * 1024;
}

if (isMainThread) process.on('exit', () => writeSync(process.stderr.fd, `\nPeak RSS: ${peakRss()}\n`));
