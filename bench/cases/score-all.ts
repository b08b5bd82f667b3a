import type { Row, Setting } from "../case.js";
import { Churn } from "../churn.js";
import { timeInTurns } from "../race.js";
import { scoreLoops } from "../rivals/score-loop.js";
import { clusterWorkload, distinctWorkload, type Workload } from "../workloads.js";

const TASKS = 1000;
const WORKERS = 10_000;
const TOLERANCE = 1e-7;

function checkSame(expected: Float64Array, actual: Float64Array): void {
  if (actual.length !== expected.length) throw new Error(`there are ${actual.length} scores, not ${expected.length}`);
  const at = expected.findIndex((score, i) => score !== actual[i] && !(Math.abs(score - (actual[i] ?? 0)) < TOLERANCE));
  if (at >= 0) throw new Error(`score ${at} is ${actual[at]}, not ${expected[at]}`);
}

function row(workload: Workload): Row {
  const churn = new Churn(workload, "best-fit");
  const tasks = workload.tasks.slice(0, TASKS);
  const scoreWithTaskfit = (): Float64Array => churn.engine.scoreAll(tasks);
  const loops = scoreLoops(churn, TASKS);
  for (const loop of loops) checkSame(loop(), scoreWithTaskfit());
  // Every contender pays for the pages of its result, so that cost is shown too.
  const fillOnly = (): Float64Array => new Float64Array(TASKS * WORKERS).fill(1);
  const actions = [scoreWithTaskfit, fillOnly, ...loops].map((score) => (repeats: number) => {
    for (let i = 0; i < repeats; i++) score();
  });
  const [taskfit = Number.NaN, fill = Number.NaN, ...others] = timeInTurns(actions).map((time) => time / 1000);
  const loop = Math.min(...others);
  return {
    workload: workload.name,
    "taskfit ms": taskfit,
    "JS loop ms": loop,
    "fill only ms": fill,
    "x JS loop": loop / taskfit,
  };
}

/** 1,000 tasks by 10,000 workers, 85% full. */
export function scoreAll({ trace }: Setting): Row[] {
  return [row(clusterWorkload(WORKERS, trace)), row(distinctWorkload(WORKERS))];
}
