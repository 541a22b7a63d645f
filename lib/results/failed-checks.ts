import type { CheckResult } from './schema.ts';

export function failedChecks(checks: CheckResult[]): CheckResult[] {
  return checks.filter(({ verdict }) => verdict === 'fail');
}

export function failedIds(checks: CheckResult[]): string[] {
  return failedChecks(checks).map(({ id }) => id);
}

export function failureMessages(checks: CheckResult[]): string {
  return failedChecks(checks)
    .map(({ id, message }) => `${id}: ${message}`)
    .join(' ');
}
