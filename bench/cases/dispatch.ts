// A dispatch should cost what has changed. Each kind runs at a size and at a tenth of it, and a ratio of 1 is flat.

import { Queue } from "taskfit";
import { chosenRows, poolSize, type Row, type Setting } from "../case.js";
import { gangAtQuota, lopsidedBatch, massEviction } from "../dispatch/bursts.js";
import { besideGangs, passingBacklog, passingHosts, servingHosts, type Tie } from "../dispatch/steps.js";
import { costOf, type Figure, ratioOf } from "../figure.js";
import { type Action, millisecondsFor, timeInTurns } from "../race.js";
import { inRounds } from "../turns.js";

const GROWTH = 10;
const BURST_ROUNDS = 3;
/** Evicting to get under a quota came in the same release as `setTenant`. */
const EVICTS_FOR_QUOTA = "setTenant" in Queue.prototype;

const TOO_LARGE: Tie = () => ({ resources: { CPU: 1000 } });
const BY_POOL: Tie = () => ({ selector: { pool: "full" } });
const BY_RESOURCE: Tie = () => ({ resources: { licence: 1 } });
const BY_WORKER: Tie = (worker) => ({ worker });
const BY_LABEL: Tie = (host) => ({ selector: { host } });

interface Kind {
  name: string;
  size: number;
  /** What the size counts. */
  unit: string;
  time(fewer: number, size: number): [Figure, Figure];
}

/** In microseconds a step. */
function steps(name: string, size: number, unit: string, actionOn: (size: number) => Action): Kind {
  return { name, size, unit, time: (fewer, more) => timeInTurns([actionOn(fewer), actionOn(more)]) };
}

function microsecondsPerTask(queue: Queue, tasks: number): number {
  globalThis.gc?.();
  const milliseconds = millisecondsFor(() => {
    if (queue.dispatch().started.length === 0) throw new Error("nothing started");
  });
  return (milliseconds * 1000) / tasks;
}

/** In microseconds a task, of one dispatch. */
function burst(name: string, size: number, unit: string, queueOf: ((size: number) => Queue) | undefined): Kind {
  const timeAt = (tasks: number): Figure =>
    costOf(queueOf ? inRounds(BURST_ROUNDS, () => microsecondsPerTask(queueOf(tasks), tasks)) : []);
  const time = (fewer: number, more: number): [Figure, Figure] => {
    // The larger goes first, or compiling would slow the smaller and flatter the ratio.
    const large = timeAt(more);
    return [timeAt(fewer), large];
  };
  return { name, size, unit, time };
}

const KINDS: readonly Kind[] = [
  steps("pass tasks that are too large", 20_000, "waiting", (size) => passingBacklog(size, TOO_LARGE)),
  steps("pass tasks with a selector", 20_000, "waiting", (size) => passingBacklog(size, BY_POOL)),
  steps("pass tasks with a rare resource", 20_000, "waiting", (size) => passingBacklog(size, BY_RESOURCE)),
  steps("pass tasks pinned to 10 workers", 20_000, "waiting", (size) => passingBacklog(size, BY_WORKER)),
  steps("pass tasks pinned to many workers", 10_000, "workers", (size) => passingHosts(size, BY_WORKER)),
  steps("pass tasks pinned to many labels", 10_000, "labels", (size) => passingHosts(size, BY_LABEL)),
  steps("start a task pinned to its worker", 10_000, "workers", (size) => servingHosts(size, BY_WORKER)),
  steps("start a task pinned to its label", 10_000, "labels", (size) => servingHosts(size, BY_LABEL)),
  steps("release beside a gang", 1000, "members", (size) => besideGangs(size, 1, false)),
  steps("release beside a mixed gang", 1000, "members", (size) => besideGangs(size, 1, true)),
  steps("release beside 10 mixed gangs", 1000, "members", (size) => besideGangs(size, 10, true)),
  burst("first dispatch", 20_000, "tasks", lopsidedBatch),
  burst("mass eviction", 20_000, "victims", massEviction),
  burst("evict for a gang at its quota", 2000, "workers", EVICTS_FOR_QUOTA ? gangAtQuota : undefined),
];

export function dispatch(setting: Setting): Row[] {
  return chosenRows(setting, KINDS).map(({ name, size: wanted, unit, time }) => {
    const size = poolSize(setting, wanted);
    const [small, large] = time(Math.round(size / GROWTH), size);
    return { kind: name, size, of: unit, "at a tenth µs": small, µs: large, "x a tenth": ratioOf(large, small) };
  });
}
