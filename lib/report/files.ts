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
