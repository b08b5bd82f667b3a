// A line chart, as SVG.

import { html, type Markup } from "./markup.js";

const [WIDTH, HEIGHT] = [360, 210];
const [LEFT, RIGHT, TOP, BOTTOM] = [48, WIDTH - 18, 10, HEIGHT - 26];
const MAX_STEPS = 5;
const DASH = 7;

export interface Axis {
  /** It starts at 0, and reaches at least this. */
  most: number;
  /** The ticks are round multiples of this. */
  unit: number;
  /** Whether they must be whole multiples. */
  isWhole?: boolean;
  label(multiple: number): string;
}

export interface Line {
  /** Also its class. */
  name: string;
  points: readonly (readonly [x: number, y: number])[];
}

/** Multiples of the unit, 1, 2 or 5 times a power of ten apart, up to the first that is not below `most`. */
function ticksOf({ most, unit, isWhole }: Axis): number[] {
  const range = most / unit || 1;
  const least = Math.max(range / MAX_STEPS, isWhole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least * (1 - 1e-9)) ?? 10);
  return Array.from({ length: Math.ceil(range / step - 1e-9) + 1 }, (_, index) =>
    Number((index * step).toPrecision(6)),
  );
}

function scale(end: number, from: number, to: number): (value: number) => number {
  return (value) => Math.round(10 * (from + ((to - from) * value) / end)) / 10;
}

/** Lines that are the same take turns along their path, so that none hides another. */
function dashesOf(paths: readonly string[], index: number): Markup | "" {
  const twins = [...paths.keys()].filter((other) => paths[other] === paths[index]);
  const turn = twins.indexOf(index);
  // The first is whole, and shows between the dashes of the others.
  if (turn === 0) return "";
  return html` stroke-dasharray="${DASH} ${DASH * (twins.length - 1)}" stroke-dashoffset="${-DASH * turn}"`;
}

export function chart(title: string, lines: readonly Line[], across: Axis, up: Axis): Markup {
  const xTicks = ticksOf(across).filter((tick) => tick * across.unit <= across.most);
  const yTicks = ticksOf(up);
  const x = scale(across.most, LEFT, RIGHT);
  const y = scale((yTicks.at(-1) as number) * up.unit, BOTTOM, TOP);
  const grid = yTicks.map((tick) => {
    const level = y(tick * up.unit);
    return html`<path class="grid" d="M${LEFT} ${level}H${RIGHT}"/>
<text x="${LEFT - 6}" y="${level + 4}" text-anchor="end">${up.label(tick)}</text>`;
  });
  const xLabels = xTicks.map(
    (tick) =>
      html`<text x="${x(tick * across.unit)}" y="${BOTTOM + 18}" text-anchor="middle">${across.label(tick)}</text>`,
  );
  const paths = lines.map(({ points }) => points.map(([time, value]) => `${x(time)},${y(value)}`).join(" "));
  const curves = lines.map(
    ({ name }, index) =>
      html`<polyline class="${name}" points="${paths[index] as string}"${dashesOf(paths, index)}><title>${name}</title></polyline>`,
  );
  return html`<figure><figcaption>${title}</figcaption>
<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}">${grid}${xLabels}${curves}</svg></figure>`;
}
