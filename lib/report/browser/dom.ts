import { plot, type PlotOptions } from '@observablehq/plot';

/** About the width of a character in a plot's text. */
const CHARACTER_PX = 6.3;
const FEWEST_CHARACTERS = 4;

/** Strings among the children stay text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The page's policy allows no style sheet but its own, which has what Plot's would say. */
export function svgPlot(options: PlotOptions): Element {
  const svg = plot({ ...options, className: 'plot', figure: false });
  svg.querySelector('style')?.remove();
  return svg;
}

/** Draws now, and again when the width changes. Gives the function that draws. */
export function keepDrawn(place: HTMLElement, draw: (width: number) => Element[]): () => void {
  let drawnWidth = 0;
  const redraw = (): void => {
    drawnWidth = place.clientWidth;
    if (drawnWidth > 0) place.replaceChildren(...draw(drawnWidth));
  };
  redraw();
  new ResizeObserver(() => requestAnimationFrame(() => place.clientWidth !== drawnWidth && redraw())).observe(place);
  return redraw;
}

export function widthOf(text: string): number {
  return text.length * CHARACTER_PX;
}

/** Go wraps errors, so the cause is at the end: it is the middle that goes. */
export function fitted(text: string, px: number): string {
  const line = text.replace(/\s+/g, ' ');
  const room = Math.floor(px / CHARACTER_PX);
  if (line.length <= room) return line;
  const head = Math.floor(room * 0.4);
  return room <= FEWEST_CHARACTERS ? '' : `${line.slice(0, head)}…${line.slice(head + 1 - room)}`;
}

export function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(Math.abs(ms) < 10_000 ? 2 : 1))} s`;
}
