import { type CaseDefinition, cases, nodeCondition } from '../../lib/index.ts';
import { SCARCITY } from './nodes.ts';
import { EVICTION } from './sources.ts';
import { UNTIL_PRESSURE } from './steps.ts';

const reports =
  (condition: string): CaseDefinition['steps'] =>
  (t) =>
    t.during(() => t.until(nodeCondition(condition, 'True', 0), UNTIL_PRESSURE));

export default cases(
  { node: SCARCITY, source: `${EVICTION}#node-conditions` },
  {
    'few-pids-are-reported': {
      promise: 'A node that is past a threshold of pid.available has PIDPressure',
      kills: 'thresholds-unmet',
      steps: reports('PIDPressure'),
    },
    'few-inodes-are-reported': {
      promise: 'A node that is past a threshold of nodefs.inodesFree has DiskPressure',
      kills: 'thresholds-unmet',
      steps: reports('DiskPressure'),
    },
  },
);
