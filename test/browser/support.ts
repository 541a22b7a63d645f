import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import which from 'which';

export const [WIDE, NARROW] = [
  { width: 1400, height: 900 },
  { width: 390, height: 800 },
];

/**
 * Gives the tests of the enclosing `describe` a function that opens a file in Chromium. A test fails if a page logs an error or
 * asks for anything but a file or loopback. With no Chromium they are skipped, but in CI.
 */
export function inChromium() {
  let browser: Browser | undefined;
  let complaints: string[] = [];

  before(async function () {
    const names = ['chromium', 'chromium-browser', 'google-chrome'];
    const executablePath = process.env.CHROME_BIN ?? names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
    if (!executablePath && !process.env.CI) this.skip();
    if (!executablePath) throw new Error('These tests need Chromium. Install it, or name it in CHROME_BIN.');
    browser = await chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] });
  });
  afterEach(async () => {
    await Promise.all(browser?.contexts().map((context) => context.close()) ?? []);
    const seen = complaints;
    complaints = [];
    expect(seen, 'console errors and network requests').to.eql([]);
  });
  after(() => browser?.close());

  return async (file: string, options: BrowserContextOptions & { hash?: string } = {}): Promise<Page> => {
    const context = await browser!.newContext({ viewport: WIDE, ...options });
    context.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
    context.on('weberror', (error) => complaints.push(String(error.error())));
    context.on(
      'request',
      (request) => /^(file|data|blob|http:\/\/127\.0\.0\.1):/.test(request.url()) || complaints.push(request.url()),
    );
    const page = await context.newPage();
    await page.goto(`${pathToFileURL(file)}${options.hash ?? ''}`);
    return page;
  };
}
