import { htmlEscape } from 'escape-goat';
import { printable } from '../printable.ts';

/** HTML that is safe to send as it is. Only `html` and the project's own files make one. */
export class Markup {
  constructor(readonly source: string) {}
}

/** Undefined and false leave nothing, for `${condition && html`…`}`. */
export type Content = Markup | string | number | false | undefined | Content[];

/** Whatever is put in stays text, between tags or within a quoted attribute, unless it is Markup already. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: literals }, ...values.map(render)));
}

/** A value for the page's script. With no `<` in it, nothing can end the element. */
export function jsonScript(value: object): Markup {
  const json = JSON.stringify(value, (_, part: unknown) => {
    if (typeof part === 'number') return Math.round(part);
    return typeof part === 'string' ? printable(part) : part;
  });
  return new Markup(`<script type="application/json">${json.replaceAll('<', '\\u003c')}</script>`);
}

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join('');
  return content === undefined || content === false ? '' : htmlEscape(printable(String(content)));
}
