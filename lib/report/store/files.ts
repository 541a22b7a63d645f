/** Where each report goes within a run's folder. */
export const REPORT_FILES = {
  results: 'results.json',
  junit: 'junit.xml',
  html: 'index.html',
  allure: 'allure/index.html',
} as const;

/** The harness puts recordings and logs under `specs/<spec>/<round>/`. */
export const SPECS_FOLDER = 'specs';

/** A merged report keeps each run whole, under `runs/<name>/`. */
export const RUNS_FOLDER = 'runs';

/** The number tells apart runs of one title, and the rest is fit for a link on any file system. */
export function runFolderName(number: number, title: string): string {
  return `${number}-${title.replace(/[^\w.-]+/g, '_').slice(0, 60)}`;
}

/** The grid of `matrix`, `bisect` and a merged report. */
export const MATRIX_FILE = 'matrix.json';

/** It may hold several Allure reports: those of shards, or of merged matrices. */
export const ALLURE_FOLDER = 'allure';

/** The list of the files that podproof wrote in a folder. */
export const MANIFEST_FILE = '.podproof-manifest';

/** A search's findings, and the folder of their recordings, logs, specs and bug reports. */
export const FINDINGS_FILE = 'findings.json';
export const FINDINGS_FOLDER = 'findings';

export function isOfRound(path: string): boolean {
  return [SPECS_FOLDER, FINDINGS_FOLDER].some((folder) => path.startsWith(`${folder}/`));
}

/** As every JSON file of a report is written. */
export function jsonOf(data: unknown): Buffer {
  return Buffer.from(`${JSON.stringify(data, null, 2)}\n`);
}
