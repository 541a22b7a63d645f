#!/usr/bin/env node
import { argv } from 'node:process';
import { register } from 'tsx/esm/api';

// The Kubernetes client is some 800 files, which take three times as long to load once they pass through tsx.
if (['run', 'prove', 'matrix', 'bisect'].includes(argv[2]) && !argv.includes('--help')) await import('@kubernetes/client-node');

// The working directory's tsconfig.json belongs to the user's project, not to podproof.
register({ tsconfig: false });
await import('../lib/cli/main.ts');
