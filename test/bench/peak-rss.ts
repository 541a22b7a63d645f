/** Node's options for a child whose peak memory is wanted. */
export const REPORT_PEAK_RSS = ['--import', new URL('children/peak-rss.js', import.meta.url).href];

export function peakRssIn(stderr: unknown): number {
  const [, bytes] = /^Peak RSS: (\d+)$/m.exec(String(stderr)) ?? [];
  if (bytes === undefined) throw new Error(`The process did not report its peak memory.\n${String(stderr)}`);
  return Number(bytes);
}
