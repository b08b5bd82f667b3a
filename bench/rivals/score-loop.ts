// Tuned JavaScript loops that fill a matrix of best-fit scores, generated as the scans are.

import type { Churn } from "../churn.js";
import { Columns, WHOLE } from "./columns.js";
import { compile } from "./compile.js";

const STYLES: ((fits: string[]) => string)[] = [
  (fits) => `${fits.toReversed().join(" && ")} ? scores[i] : Infinity`,
  (fits) => `scores[i] + penalties[${fits.map((test) => `(${test})`).join(" & ")}]`,
];

export type Matrix = Float32Array | Float64Array;

/** Each scores the workload's first so many tasks. Give it one type of matrix, so that it is compiled for that. */
export function scoreLoops(churn: Churn, tasks: number): ((matrix: Matrix) => Matrix)[] {
  const columns = new Columns(churn);
  const width = columns.scores.length;
  const fits = columns.names.map((_, r) => `reach${r}[i] >= want${r}`);
  return STYLES.map((style) => {
    const penalties = Float64Array.of(Number.POSITIVE_INFINITY, 0);
    const scores = columns.scores.map((score) => score / WHOLE);
    const loop = `for (let i = 0; i < ${width}; i++) row[i] = ${style(fits)};`;
    const fillRow = compile<Matrix, void>(columns, { penalties, scores }, loop);
    return (matrix) => {
      for (let task = 0; task < tasks; task++) fillRow(task, matrix.subarray(task * width, (task + 1) * width));
      return matrix;
    };
  });
}
