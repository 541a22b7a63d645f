import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import ts from 'typescript';

const SUITES = new URL('../../../suites/', import.meta.url);

/** Of a function or a method. */
function callsOf(name: string, root: ts.Node): ts.CallExpression[] {
  const calls: ts.CallExpression[] = [];
  const visit = (node: ts.Node) => {
    if (ts.isCallExpression(node)) {
      const callee = ts.isPropertyAccessExpression(node.expression) ? node.expression.name : node.expression;
      if (callee.getText() === name) calls.push(node);
    }
    ts.forEachChild(node, visit);
  };
  visit(root);
  return calls;
}

function isDeadline(assert: ts.Node) {
  const deadlines = callsOf('happenWithin', assert).length;
  return deadlines > 0 && deadlines === callsOf('expect', assert).length;
}

const checksIn = (code: string) => callsOf('check', ts.createSourceFile('spec.ts', code, ts.ScriptTarget.Latest, true));

const leftToChai = (code: string) =>
  checksIn(code)
    .filter(({ arguments: [, assert, seen] }) => !seen && !isDeadline(assert))
    .map(({ arguments: [id] }) => id.getText());

describe("the catalogue's checks", () => {
  for (const file of readdirSync(SUITES, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'))) {
    const code = readFileSync(new URL(file, SUITES), 'utf8');
    if (checksIn(code).length === 0) continue;
    it(`say what they saw in their own words, in ${file}`, () => {
      expect(leftToChai(code), 'checks that are not deadlines and lack a third argument').to.deep.equal([]);
    });
  }

  it('are excused only if they have words, or nothing but deadlines', () => {
    const code = `
      check(bare, () => expect(1).to.equal(1));
      check(worded, () => expect(1).to.equal(1), 'It was 1');
      check(deadline, () => expect(gone).to.happenWithin(STOP));
      context.check(hidden, () => helper());
      check(mixed, () => { expect(1).to.equal(1); return expect(gone).to.happenWithin(STOP); });`;
    expect(leftToChai(code)).to.deep.equal(['bare', 'hidden', 'mixed']);
  });
});
