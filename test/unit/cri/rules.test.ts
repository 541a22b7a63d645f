import { expect } from 'chai';
import fc from 'fast-check';
import { Rules } from '../../../lib/node/cri/rules.ts';
import { onNode } from '../../fixtures/entries.ts';
import { SEEDED } from '../../fixtures/support.ts';

const AFTER_STOP = { id: 'late', methods: ['Status'], pod: 'a', after: 'Stop' };

function rulesOf(...list) {
  const rules = new Rules();
  for (const rule of list) rules.add({ action: { type: 'hold' }, ...rule });
  return rules;
}

/** For calls written as `METHOD POD CONTAINER`, the id of the rule that catches each, or `-`. */
function catches(rules, ...calls) {
  const caught = calls.map((text, id) => {
    const [method, pod, container] = text.split(' ');
    return rules.catch({ id, method, pod: pod && onNode(pod), container })?.rule.id ?? '-';
  });
  return caught.join(' ');
}

describe('CRI rules with `after`', () => {
  it('catches nothing until that call has come for its pod', () => {
    const calls = ['Status a', 'Stop b', 'Stop', 'Status a', 'Stop a', 'Status b', 'Status a', 'List a', 'Status a'];
    expect(catches(rulesOf(AFTER_STOP), ...calls)).to.equal('- - - - - - late - late');
  });

  it('lets the call that arms it pass, even if it is of a method that it catches', () => {
    expect(catches(rulesOf({ ...AFTER_STOP, methods: ['Stop'] }), 'Stop a', 'Stop a')).to.equal('- late');
  });

  it('is armed by a call for the pod, though it catches only one container', () => {
    expect(catches(rulesOf({ ...AFTER_STOP, container: 'app' }), 'Stop a', 'Status a init', 'Status a app')).to.equal('- - late');
  });

  it('leaves calls to younger rules until it is armed', () => {
    const rules = rulesOf(AFTER_STOP, { id: 'young', methods: ['Status', 'Stop'] });
    expect(catches(rules, 'Status a', 'Stop a', 'Status a')).to.equal('young young late');
  });

  it('starts unarmed when it is added again', () => {
    const rules = rulesOf(AFTER_STOP);
    catches(rules, 'Stop a');
    rules.remove('late');
    rules.add({ ...AFTER_STOP, action: { type: 'hold' } });
    expect(catches(rules, 'Status a')).to.equal('-');
  });

  it('catches just the first `times` matching calls that follow', () => {
    const anyCalls = fc.array(fc.constantFrom('Stop a', 'Stop b', 'Status a', 'Status b', 'Status'), {
      size: 'medium',
      maxLength: 20,
    });
    const property = fc.property(anyCalls, fc.nat(3), (calls, times) => {
      const armedAt = calls.includes('Stop a') ? calls.indexOf('Stop a') : Infinity;
      const due = [...calls.keys()].filter((at) => at > armedAt && calls[at] === 'Status a').slice(0, times);
      expect(catches(rulesOf({ ...AFTER_STOP, times }), ...calls)).to.equal(
        calls.map((_, at) => (due.includes(at) ? 'late' : '-')).join(' '),
      );
    });
    fc.assert(property, SEEDED);
  });
});
