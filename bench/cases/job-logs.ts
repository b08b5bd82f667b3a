// How long the jobs of real logs wait in the queue, beside EASY backfilling.

import { chosenRows, type Row, type Setting } from "../case.js";
import { singleCost } from "../figure.js";
import { Easy } from "../rivals/easy.js";
import { generateLog, type Log, readLogs } from "../waits/logs.js";
import { DURATIONS, type Mode, NO_DURATIONS, NO_HELD_ROOM, SHORTEST, waitsInQueue } from "../waits/queue-scheduler.js";
import { replay, type Waits } from "../waits/replay.js";

const MODES = [NO_DURATIONS, DURATIONS, SHORTEST, NO_HELD_ROOM];
const HOUR = 3600;

interface Outcome {
  waits?: Waits;
  /** To EASY's. */
  ratios?: Waits;
}

function byMeasure(compute: (measure: keyof Waits) => number): Waits {
  return { mean: compute("mean"), slowdown: compute("slowdown"), longest: compute("longest") };
}

function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

function outcomeOf({ jobs, processors }: Log, mode: Mode, easy: Waits): Outcome {
  const tasks = jobs.map((job, index) => ({ ...job, id: `job-${index}`, resources: { CPU: job.width } }));
  const waits = waitsInQueue(tasks, [{ id: "machine", resources: { CPU: processors } }], mode);
  return { waits, ratios: waits && byMeasure((measure) => waits[measure] / easy[measure]) };
}

function overLogs(outcomes: readonly Outcome[]): Outcome {
  const all = outcomes.flatMap(({ ratios }) => ratios ?? []);
  if (all.length === 0) return {};
  return { ratios: byMeasure((measure) => geometricMean(all.map((ratios) => ratios[measure]))) };
}

function row(log: string, jobs: number, rule: string, { waits, ratios }: Outcome): Row {
  return {
    log,
    jobs,
    rule,
    "mean wait s": singleCost(waits?.mean),
    slowdown: singleCost(waits?.slowdown),
    "longest h": singleCost(waits && waits.longest / HOUR),
    "wait x EASY": ratios?.mean ?? null,
    "slowdown x EASY": ratios?.slowdown ?? null,
    "longest x EASY": ratios?.longest ?? null,
  };
}

export function jobLogs(setting: Setting): Row[] {
  const logs = setting.logs === undefined ? [generateLog()] : readLogs(setting.logs);
  const modes = chosenRows(setting, MODES).map((mode) => ({ mode, outcomes: [] as Outcome[] }));
  const rows: Row[] = [];
  for (const log of logs) {
    const easy = replay(log.jobs, new Easy(log.processors));
    rows.push(row(log.name, log.jobs.length, "EASY", { waits: easy }));
    for (const { mode, outcomes } of modes) {
      const outcome = outcomeOf(log, mode, easy);
      outcomes.push(outcome);
      rows.push(row(log.name, log.jobs.length, mode.name, outcome));
    }
  }
  const allJobs = logs.reduce((sum, { jobs }) => sum + jobs.length, 0);
  return [...rows, ...modes.map(({ mode, outcomes }) => row("geometric mean", allJobs, mode.name, overLogs(outcomes)))];
}
