import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import MarkdownIt from 'markdown-it';
import { CHECKOUT } from '../../fixtures/mocha.ts';

const read = (path: string) => readFileSync(join(CHECKOUT, path), 'utf8');
const parse = (page: string) => new MarkdownIt({ html: true }).parse(read(page), {});
const filesIn = (folders: string[], name: RegExp) =>
  folders
    .flatMap((folder) =>
      readdirSync(join(CHECKOUT, folder), { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)),
    )
    .filter((file) => name.test(file));

/** As GitHub makes them from the headings. */
function anchorsOf(page: string): string[] {
  return parse(page)
    .filter((_token, index, all) => all[index - 1]?.type === 'heading_open')
    .map(({ content }) => content.toLowerCase().replace(/[^\w -]/g, ''))
    .map((words) => words.replaceAll(' ', '-'));
}

function linksIn(page: string): string[] {
  return parse(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((link) => !/^\w+:/.test(link));
}

describe('the links to the manual', () => {
  const anchors: Record<string, string[]> = {};
  const resolves = (from: string, link: string) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(from), path) : from;
    return existsSync(join(CHECKOUT, target)) && (!anchor || (anchors[target] ??= anchorsOf(target)).includes(anchor));
  };

  it('lead from each page to a file and a heading that exist', () => {
    const pages = [
      ...readdirSync(CHECKOUT).filter((name) => name.endsWith('.md')),
      'reports/README.md',
      ...filesIn(['docs'], /\.md$/),
      ...filesIn(['test'], /README\.md$/),
    ];
    const broken = pages.flatMap((page) => linksIn(page).flatMap((link) => (resolves(page, link) ? [] : `${page}: ${link}`)));
    expect(linksIn('README.md')).to.include('docs/verdicts.md');
    expect(broken).to.eql([]);
  });

  it('lead from messages and comments to a page that exists', () => {
    const mentions = filesIn(['lib', 'suites', '.github'], /\.([jt]s|ya?ml)$/).flatMap((file) =>
      (read(file).match(/(?<![\w/])docs\/[\w-]+\.md(#[\w-]+)?/g) ?? []).map((link) => ({ file, link })),
    );
    expect(mentions).not.to.eql([]);
    expect(mentions.filter(({ link }) => !resolves('README.md', link))).to.eql([]);
  });
});
