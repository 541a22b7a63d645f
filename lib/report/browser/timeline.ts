import { least, max, min } from 'd3-array';
import { scaleLinear, type ScaleLinear } from 'd3-scale';
import { pointer, select } from 'd3-selection';
import { type D3ZoomEvent, zoom, zoomIdentity, type ZoomTransform } from 'd3-zoom';
import { type TimelineFigure, timeOfDay } from '../evidence/figures.ts';
import { element, keepDrawn, seconds } from './dom.ts';
import { layOut, type Placed } from './rows.ts';
import { AXIS_PX, edgesOf, timelinePlot } from './timeline-plot.ts';
import { followFingers } from './touch.ts';

const HELP = matchMedia('(pointer: coarse)').matches
  ? 'Tap a mark for its detail. Drag sideways to pan, and pinch to zoom.'
  : 'Click a mark for its log. Drag to pan, and Ctrl + wheel to zoom. Keys: + − 0 zoom, ← → pan, ↑ ↓ step through the marks, Enter opens one.';
/** The shortest time that the axis can be zoomed to. */
const CLOSEST_MS = 50;
/** How far beside a mark, and how far above or below its row, still counts as on it. */
const REACH_PX = { mouse: { x: 6, y: 0 }, finger: { x: 16, y: 12 } };

/** A timeline with its controls: zoom, pan, the detail of a mark, and the filter by pod. */
export function mountTimeline(place: HTMLElement, { sides, zero }: TimelineFigure): void {
  const [first, last] = [min(sides, ({ span, zero }) => span[0] - zero)!, max(sides, ({ span, zero }) => span[1] - zero)!];
  const margin = Math.max(CLOSEST_MS, (last - first) / 50);
  const whole: [number, number] = [first - margin, last + margin];
  let domain = whole;
  let layout = layOut(sides, undefined, AXIS_PX);
  let chosen: Placed | undefined;

  const chart = element('div', { className: 'chart', tabIndex: 0, role: 'application', ariaLabel: `Timeline. ${HELP}` });
  const outline = element('div', { className: 'outline', hidden: true });
  const detail = element('p', { className: 'detail', role: 'status' }, HELP);
  const pods = [...new Set(sides.flatMap(({ marks }) => marks.flatMap(({ pod }) => pod ?? [])))];
  const options = pods.sort(new Intl.Collator('en', { numeric: true }).compare).map((pod) => new Option(pod, pod));
  const filter = element('select', {}, new Option('all', ''), ...options);
  const scaleOf = (shown: [number, number]): ScaleLinear<number, number> => scaleLinear(shown, edgesOf(chart.clientWidth));

  const choose = (mark: Placed | undefined): void => {
    chosen = mark;
    detail.classList.toggle('chosen', mark !== undefined);
    outline.hidden = mark === undefined;
    const address = mark && logAddress(mark);
    detail.replaceChildren(
      mark ? detailOf(mark) : HELP,
      ...(address ? [' ', element('a', { href: address }, 'Open the log there')] : []),
    );
    if (!mark) return;
    const xOf = scaleOf(domain).clamp(true);
    const [from, to] = [xOf(mark.start) - 4, xOf(mark.end ?? mark.start) + 4];
    Object.assign(outline.style, {
      left: `${from}px`,
      width: `${to - from}px`,
      top: `${mark.top}px`,
      height: `${mark.bottom - mark.top}px`,
    });
  };

  const zooming = zoom<HTMLDivElement, unknown>()
    .scaleExtent([1, (whole[1] - whole[0]) / CLOSEST_MS])
    .touchable(false)
    // The wheel alone still scrolls the page.
    .filter((event: MouseEvent) => event.type !== 'wheel' || event.ctrlKey)
    .wheelDelta(({ deltaY }: WheelEvent) => -Math.sign(deltaY) * Math.min(0.5, Math.abs(deltaY) / 50))
    .on('zoom', ({ transform }: D3ZoomEvent<HTMLDivElement, unknown>) => show(transform));
  const selection = select(chart).call(zooming);
  const show = (transform: ZoomTransform): void => {
    domain = transform.rescaleX(scaleOf(whole)).domain() as [number, number];
    redraw();
  };
  /** The transform that shows the domain at the chart's present width. */
  const inView = (): ZoomTransform => {
    const k = (whole[1] - whole[0]) / (domain[1] - domain[0]);
    return zoomIdentity.translate(edgesOf(chart.clientWidth)[0] - k * scaleOf(whole)(domain[0]), 0).scale(k);
  };
  const move = (from: number, to: number, factor: number): void => {
    const now = inView();
    const k = Math.max(1, Math.min(now.k * factor, zooming.scaleExtent()[1]));
    const wanted = zoomIdentity.translate(to - k * now.invertX(from), 0).scale(k);
    zooming.transform(selection, zooming.constrain()(wanted, zooming.translateExtent(), zooming.translateExtent()));
  };
  const pan = (share: number): void =>
    zooming.translateBy(selection, share * (scaleOf(whole)(domain[0]) - scaleOf(whole)(domain[1])), 0);
  const step = (by: number): void => {
    const shown = layout.rows.flat().filter(({ start, end = start }) => end >= domain[0] && start <= domain[1]);
    choose(shown.at(chosen ? (shown.indexOf(chosen) + by) % shown.length : Math.min(by, 0)));
  };
  const zoomBy = (factor: number): void => {
    const centre = chosen ? scaleOf(domain).clamp(true)(chosen.start) : scaleOf(domain)((domain[0] + domain[1]) / 2);
    zooming.scaleBy(selection, factor, [centre, 0]);
  };
  const reset = (): void => zooming.transform(selection, zoomIdentity);
  const keys = new Map<string, () => void>([
    ...['+', '='].map((key) => [key, (): void => zoomBy(2)] as const),
    ['-', () => zoomBy(0.5)],
    ['0', reset],
    ['Enter', () => detail.querySelector('a')?.click()],
    ['ArrowLeft', () => pan(-0.25)],
    ['ArrowRight', () => pan(0.25)],
    ['ArrowUp', () => step(-1)],
    ['ArrowDown', () => step(1)],
  ]);

  chart.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !keys.has(event.key)) return;
    event.preventDefault();
    keys.get(event.key)!();
  });
  chart.addEventListener('pointermove', (event) => {
    if (event.pointerType === 'mouse')
      choose(markAt(layout.rows, scaleOf(domain), pointer(event, chart), REACH_PX.mouse) ?? chosen);
  });
  chart.addEventListener('click', (event) => {
    const mark = event.pointerType === 'mouse' && markAt(layout.rows, scaleOf(domain), pointer(event, chart), REACH_PX.mouse);
    const address = mark && logAddress(mark);
    if (address) location.assign(address);
  });
  followFingers(chart, { tap: (at) => choose(markAt(layout.rows, scaleOf(domain), at, REACH_PX.finger)), move });
  filter.addEventListener('change', () => {
    layout = layOut(sides, filter.value || undefined, AXIS_PX);
    choose(undefined);
    redraw();
    followPod(place.closest('.evidence')?.querySelector('.log'), filter.value);
  });

  const button = (name: string, onclick: () => void): HTMLElement => element('button', { type: 'button', onclick }, name);
  const controls = [button('Zoom in', () => zoomBy(2)), button('Zoom out', () => zoomBy(0.5)), button('Whole', reset)];
  place.replaceChildren(
    element('div', { className: 'controls' }, element('label', {}, 'Pod ', filter), ...controls),
    chart,
    detail,
  );
  let drawnWidth = 0;
  const redraw = keepDrawn(chart, (width) => {
    const [left, right] = edgesOf(width);
    const extent: [[number, number], [number, number]] = [
      [left, 0],
      [right, 0],
    ];
    zooming.extent(extent).translateExtent(extent);
    // d3-zoom keeps its transform in pixels, which mean other times once a phone has been turned.
    if (width !== drawnWidth) selection.property('__zoom', inView());
    drawnWidth = width;
    choose(chosen);
    return [
      timelinePlot({ layout, domain, width, zero, zeroAt: sides[0]!.epochMs && sides[0]!.epochMs + sides[0]!.zero }),
      outline,
    ];
  });

  // The other side may have waited long for its start, which is of less interest.
  const start = sides[0]!.span[0] - sides[0]!.zero - margin;
  const factor = (whole[1] - whole[0]) / (whole[1] - start);
  if (factor > 1.1) zooming.scaleBy(selection, factor, [edgesOf(chart.clientWidth)[1], 0]);
}

/** Of the marks under the pointer in the nearest row that has any, the narrowest, since the others can be reached elsewhere. */
function markAt(
  rows: Placed[][],
  xOf: (ms: number) => number,
  [x, y]: [number, number],
  reach: { x: number; y: number },
): Placed | undefined {
  const gapTo = ({ top, bottom }: Placed): number => Math.max(0, top - y, y - bottom);
  const near = rows
    .filter(([mark]) => mark && gapTo(mark) <= reach.y)
    .map((row) => row.filter(({ start, end = start }) => x >= xOf(start) - reach.x && x <= xOf(end) + reach.x));
  const under = least(near, ([mark]) => (mark ? gapTo(mark) : Infinity)) ?? [];
  return least(under, ({ start, end = start }) => xOf(end) - xOf(start) + Math.max(0, xOf(start) - x, x - xOf(end)));
}

function detailOf({ start, end, pod, detail, side, zeroAt }: Placed): string {
  const clock = (t: number): string => (zeroAt ? timeOfDay(zeroAt + t) : seconds(t));
  const when = end === undefined ? clock(start) : `${clock(start)} to ${clock(end)} (${seconds(end - start)})`;
  return `${[when, pod, side].filter(Boolean).join(' · ')}\n${detail}`;
}

function logAddress({ log, zeroAt, start, pod = '' }: Placed): string | undefined {
  return log && zeroAt ? `${log}#${new URLSearchParams({ at: String(zeroAt + start), pod }).toString()}` : undefined;
}

/** Leaves in the excerpt only the lines about the pod, or all again. */
function followPod(pane: Element | null | undefined, pod: string): void {
  for (const line of pane?.querySelectorAll('li') ?? []) line.hidden = pod !== '' && !line.dataset.pods!.split(' ').includes(pod);
  const folded = pane?.querySelector('details');
  if (folded && pod) folded.open = true;
}
