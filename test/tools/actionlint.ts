// Checks the workflows with the actionlint that clusters/programs.yaml pins. Where shellcheck is on PATH, it checks their shell too.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { openPrograms } from '../../lib/agent/programs/index.ts';

const cwd = fileURLToPath(new URL('../../', import.meta.url));
// Named, since actionlint finds them by itself only in a git checkout.
const workflows = readdirSync(join(cwd, '.github/workflows')).map((name) => `.github/workflows/${name}`);

const programs = openPrograms();
const { binDir, version } = await programs.install(await programs.resolve({ name: 'actionlint' }));
const { failed, shortMessage } = await execa(join(binDir, 'actionlint'), workflows, { cwd, stdio: 'inherit', reject: false });
console.log(failed ? shortMessage : `actionlint ${version} found nothing in ${workflows.length} workflows.`);
process.exitCode = failed ? 1 : 0;
