import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { runDetached } from '../../host/processes.ts';

const ALLURE_CLI = join(dirname(createRequire(import.meta.url).resolve('allure')), '../cli.js');
const GENERATE_TIMEOUT_MS = 120_000;

/** The single-file report holds its code, fonts and data inline or as data: URLs, and needs no more than that. */
const POLICY = "default-src 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'none'";

/** The tag that loads Google Tag Manager, and the script that feeds it. No setting of Allure's leaves them out. */
const ANALYTICS = { begins: '<script async src="https://www.googletagmanager.com/', feed: '<script>', ends: '</script>' };

/**
 * Allure's code stands before its data in the page. Where a busy browser runs it before reading on, it finds no such store,
 * asks for files that do not exist, and stays empty. Given the store, it waits for the data.
 */
const DATA_STORE = '<script>window.allureReportData = {};</script>';

/** Renders Allure's results as one page that opens from file:// and loads nothing. It works within `resultsDir` alone. */
export async function allureReport(resultsDir: string): Promise<Buffer> {
  await mkdir(resultsDir, { recursive: true });
  const output = await mkdtemp(resolve(resultsDir, 'report-'));
  try {
    const args = ['awesome', '--single-file', '--report-name', 'podproof', '--output', basename(output), '.'];
    // From there and with no environment, Allure finds none of the user's own Allure settings, or of their CI's.
    await runDetached(process.execPath, [ALLURE_CLI, ...args], {
      cwd: resultsDir,
      extendEnv: false,
      env: {},
      timeout: GENERATE_TIMEOUT_MS,
    });
    return selfContained(await readFile(join(output, 'index.html')));
  } finally {
    await rm(output, { recursive: true, force: true });
  }
}

/** It works on bytes, since a catalogue's page as text would take five times its size in memory. */
function selfContained(page: Buffer): Buffer {
  const after = (text: string, from = 0): number => page.indexOf(text, from) + text.length;
  const head = after('<head>');
  const added = Buffer.from(`\n<meta http-equiv="Content-Security-Policy" content="${POLICY}">\n${DATA_STORE}`);
  const analytics = page.indexOf(ANALYTICS.begins, head);
  const rest =
    analytics < 0
      ? [page.subarray(head)]
      : [page.subarray(head, analytics), page.subarray(after(ANALYTICS.ends, after(ANALYTICS.feed, analytics)))];
  return Buffer.concat([page.subarray(0, head), added, ...rest]);
}
