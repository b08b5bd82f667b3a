import { poolSize, type Row, type Setting } from "../case.js";
import { Churn } from "../churn.js";
import { dividedBy, ratioOf } from "../figure.js";
import { timeTeams } from "../race.js";
import { repeating } from "../repeating.js";
import { type Matrix, scoreLoops } from "../rivals/score-loop.js";
import { clusterWorkload, distinctWorkload } from "../workloads.js";

const TASKS = 1000;
const WORKERS = 10_000;
const TOLERANCE = 1e-7;
/** Two scores that close may round to neighbouring floats. */
const FLOAT32_TOLERANCE = 5e-7;

function checkSame(expected: Matrix, actual: Matrix): void {
  const tolerance = expected instanceof Float32Array ? FLOAT32_TOLERANCE : TOLERANCE;
  if (actual.length !== expected.length) throw new Error(`there are ${actual.length} scores, not ${expected.length}`);
  const at = expected.findIndex((score, i) => score !== actual[i] && !(Math.abs(score - (actual[i] ?? 0)) < tolerance));
  if (at >= 0) throw new Error(`score ${at} is ${actual[at]}, not ${expected[at]}`);
}

/** Without a type of array to reuse, each call makes a new one. */
function row(churn: Churn, { hasRivals }: Setting, Reused?: Float32ArrayConstructor | Float64ArrayConstructor): Row {
  const { engine, workload } = churn;
  const tasks = workload.tasks.slice(0, TASKS);
  const length = TASKS * workload.workers.length;
  const [into, rivalsInto] = Reused ? [new Reused(length), new Reused(length)] : [];
  // A commit that lacks `into` makes a new array each time.
  const score = (): Matrix => (into ? engine.scoreAll(tasks, { into }) : engine.scoreAll(tasks));
  const loops = hasRivals ? scoreLoops(churn, TASKS) : [];
  const rivals = loops.map((loop) => (): Matrix => loop(rivalsInto ?? new Float64Array(length)));
  for (const rival of rivals) checkSame(rival(), score());
  const [taskfit, loop] = timeTeams([[repeating(score)], rivals.map(repeating)]);
  return {
    workload: workload.name,
    workers: workload.workers.length,
    into: Reused?.name ?? "a new array",
    "taskfit ms": dividedBy(taskfit, 1000),
    "JS loop ms": dividedBy(loop, 1000).value,
    "x JS loop": ratioOf(loop, taskfit),
  };
}

/** 1,000 tasks by 10,000 workers, 85% full. */
export function scoreAll(setting: Setting): Row[] {
  const workers = poolSize(setting, WORKERS);
  const cluster = new Churn(clusterWorkload(workers, setting.trace), "best-fit");
  const distinct = new Churn(distinctWorkload(workers), "best-fit");
  const reusing = (churn: Churn): Row[] => [row(churn, setting, Float32Array), row(churn, setting, Float64Array)];
  return [...reusing(cluster), row(cluster, setting), ...reusing(distinct)];
}
