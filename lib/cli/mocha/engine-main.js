// The start of the engine's process. bin/podproof.js gives the reason for each step.
import { setFlagsFromString } from 'node:v8';
import { register } from 'tsx/esm/api';

setFlagsFromString('--heap-growing-percent=30');
await import('@kubernetes/client-node');
register({ tsconfig: false });
await import('./serve.ts');
