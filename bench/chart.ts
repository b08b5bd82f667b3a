// Draws the best-fit case as an SVG: time against the size of the pool, both on logarithmic axes.

import type { PlainRow } from "./tables.js";

const WIDTH = 760;
const HEIGHT = 400;
const PLOT = { left: 72, right: 560, top: 56, bottom: 344 };
const SIZES = [10, 100, 1000, 10_000, 100_000, 1_000_000];
const TIMES = ["0.1 µs", "1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms"];
const LINE_HEIGHT = 15;

const SERIES = [
  { heading: "objects µs", label: "loop over objects", colour: "#8c959f" },
  { heading: "JS scan µs", label: "tuned JavaScript scan", colour: "#bf8700" },
  { heading: "C++ f64 µs", label: "C++ AVX2, f64", colour: "#a475f9" },
  { heading: "C++ i16 µs", label: "C++ AVX2, i16", colour: "#cf4a7e" },
  { heading: "taskfit µs", label: "taskfit", colour: "#0969da" },
  { heading: "bulk µs", label: "taskfit, bulk calls", colour: "#1a7f37" },
];

function x(workers: number): number {
  return Math.round(PLOT.left + ((Math.log10(workers) - 1) / (SIZES.length - 1)) * (PLOT.right - PLOT.left));
}

function y(microseconds: number): number {
  return Math.round(PLOT.bottom - ((Math.log10(microseconds) + 1) / (TIMES.length - 1)) * (PLOT.bottom - PLOT.top));
}

function text(left: number, top: number, content: string, attributes = ""): string {
  return `<text x="${left}" y="${top}" ${attributes}>${content}</text>`;
}

function axes(): string[] {
  const grid = TIMES.flatMap((label, power) => [
    `<path d="M${PLOT.left} ${y(10 ** (power - 1))}H${PLOT.right}" stroke="#e6e9ed"/>`,
    text(PLOT.left - 8, y(10 ** (power - 1)) + 4, label, 'text-anchor="end"'),
  ]);
  const sizes = SIZES.map((size) =>
    text(x(size), PLOT.bottom + 20, size.toLocaleString("en-US"), 'text-anchor="middle"'),
  );
  return [...grid, ...sizes, text(x(10 ** 3.5), PLOT.bottom + 42, "workers", 'text-anchor="middle"')];
}

function lines(rows: PlainRow[]): string[] {
  const endOf = (heading: string): number => Number(rows.at(-1)?.[heading]);
  const measured = SERIES.filter(({ heading }) => endOf(heading) > 0).sort(
    (a, b) => endOf(b.heading) - endOf(a.heading),
  );
  let labelTop = 0;
  return measured.flatMap(({ heading, label, colour }) => {
    const points = rows.map((row) => `${x(Number(row.workers))},${y(Number(row[heading]))}`);
    const time = endOf(heading).toLocaleString("en-US", { maximumSignificantDigits: 2 });
    const isOurs = label.startsWith("taskfit");
    labelTop = Math.max(y(endOf(heading)) + 4, labelTop + LINE_HEIGHT);
    return [
      `<polyline points="${points.join(" ")}" fill="none" stroke="${colour}" stroke-width="${isOurs ? 4 : 2}"/>`,
      text(PLOT.right + 8, labelTop, `${label}: ${time} µs`, `fill="${colour}" font-weight="${isOurs ? 700 : 400}"`),
    ];
  });
}

export function drawChart(bestFit: PlainRow[]): string {
  const workload = bestFit[0]?.workload;
  const title = `Time for one release and one best-fit placement, ${workload} workload`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="12" fill="#57606a">`,
    `<title>${title}</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" rx="8" fill="#fff"/>`,
    text(PLOT.left, 30, title, 'font-size="15" font-weight="700" fill="#1f2328"'),
    ...axes(),
    ...lines(bestFit.filter((row) => row.workload === workload)),
    "</svg>\n",
  ].join("\n");
}
