#!/usr/bin/env node
import { register } from 'tsx/esm/api';

// The working directory's tsconfig.json belongs to the user's project, not to podproof.
register({ tsconfig: false });
await import('../lib/cli/main.ts');
