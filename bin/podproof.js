#!/usr/bin/env node
import { argv } from 'node:process';
import { setFlagsFromString } from 'node:v8';
import { register } from 'tsx/esm/api';

const startsClusters = ['run', 'prove', 'matrix', 'bisect', 'latency', 'upgrade', 'explore'].includes(argv[2]);

// On a machine with much memory, V8 lets the heap grow to four times what is alive before it collects. Until then each dead
// TLS connection and buffer also keeps its memory outside the heap. A command that mostly waits can collect sooner.
setFlagsFromString(`--heap-growing-percent=${startsClusters ? 30 : 60}`);

// The Kubernetes client is some 800 files, which take three times as long to load once they pass through tsx.
if (startsClusters && !argv.includes('--help')) await import('@kubernetes/client-node');

// The working directory's tsconfig.json belongs to the user's project, not to podproof.
register({ tsconfig: false });
await import('../lib/cli/main.ts');
