// The report's charts, each with a line for every policy.

import { formatAmount, formatNumber, timeUnitOf } from "../../../support/format.js";
import type { Interval } from "../recorder.js";
import type { Result } from "../results.js";
import type { Trace } from "../trace.js";
import { type Axis, chart, type Line } from "./chart.js";
import type { Markup } from "./markup.js";

function timeAxis(most: number): Axis {
  const [name, unit] = timeUnitOf(most);
  return { most, unit, label: (multiple) => (multiple === 0 ? "0" : `${formatNumber(multiple)} ${name}`) };
}

function percentAxis(most: number): Axis {
  return { most, unit: 0.01, label: (multiple) => `${multiple}%` };
}

function countAxis(most: number): Axis {
  return { most, unit: 1, isWhole: true, label: (multiple) => formatAmount(multiple) };
}

function highest(lines: readonly Line[]): number {
  return Math.max(...lines.flatMap(({ points }) => points.map(([, value]) => value)));
}

/** A mean is plotted in the middle of its interval, and a sample at the start. */
function overTime(
  title: string,
  results: readonly Result[],
  axisUpTo: (most: number) => Axis,
  pointOf: (interval: Interval) => readonly [offset: number, value: number],
): Markup {
  const lines = results.map(({ policy, intervals }): Line => {
    const step = intervals[0]?.length ?? 0;
    const points = intervals.map(pointOf).map(([offset, value], index) => [index * step + offset, value] as const);
    return { name: policy, points };
  });
  return chart(title, lines, timeAxis(Math.max(...results.map(({ length }) => length))), axisUpTo(highest(lines)));
}

export function usageCharts({ resources }: Trace, results: readonly Result[]): Markup[] {
  return resources.map(({ name, capacity }, index) =>
    overTime(`${name} in use`, results, percentAxis, ({ length, means }) => [
      length / 2,
      (means[index] as number) / capacity,
    ]),
  );
}

export function strandedCharts({ resources }: Trace, results: readonly Result[]): Markup[] {
  return resources.map(({ name, capacity }, index) =>
    overTime(`${name} stranded`, results, percentAxis, ({ sample }) => [0, (sample[index] as number) / capacity]),
  );
}

export function waitingCharts(results: readonly Result[]): Markup[] {
  const waits = results.map(
    ({ policy, percentiles }): Line => ({
      name: policy,
      points: percentiles.map((wait, percent) => [percent / 100, wait]),
    }),
  );
  return [
    overTime("Tasks running", results, countAxis, ({ length, means }) => [length / 2, means.at(-2) as number]),
    overTime("Tasks waiting", results, countAxis, ({ length, means }) => [length / 2, means.at(-1) as number]),
    chart("Wait, by percentile of tasks", waits, percentAxis(1), timeAxis(highest(waits))),
  ];
}
