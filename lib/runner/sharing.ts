import { featureMinorOf } from '../spec/needs.ts';
import type { RoundRequest } from './round.ts';

/** An older kubelet makes five API requests a second, so one spec's pods would delay another's. */
const FIRST_MINOR_TO_SHARE = 27;

export function canShare({ spec, prepared, defect }: RoundRequest): boolean {
  const keepsUp = (featureMinorOf(prepared) ?? 0) >= FIRST_MINOR_TO_SHARE;
  return spec.sharesCluster === true && spec.setup === undefined && defect === undefined && !prepared.inUse && keepsUp;
}
