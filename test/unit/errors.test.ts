import { expect } from 'chai';
import { messageOf } from '../../lib/errors.ts';

describe('the text of what was thrown', () => {
  it('is its message, whether or not it is an Error', () => {
    const thrown = [new Error('one'), { type: 'error', message: 'two' }, 'three', null];
    expect(thrown.map(messageOf)).to.eql(['one', 'two', 'three', 'null']);
  });
});
