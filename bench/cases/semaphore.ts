// `AsyncQueue` as a plain semaphore, beside the packages that people use for one.

import { AsyncQueue, Engine } from "taskfit";
import { chosenRows, type Row, type Setting } from "../case.js";
import { costOf, type Figure, ratioOf } from "../figure.js";
import { awaitTurn, endTurns } from "../turns.js";

const PERMITS = 8;
const WARM_UP_ROUNDS = 3;
const ROUNDS = 9;
const JOBS_PER_ROUND = 20_000;
const SCENARIOS = [
  { name: "uncontended", callers: 1 },
  { name: "contended", callers: 100 },
  { name: "long line", callers: 10_000 },
];

/** Runs a job while it holds a permit. */
type Limiter = (job: () => Promise<void>) => Promise<unknown>;

function byAsyncQueue(): Limiter {
  const engine = new Engine();
  engine.addWorker({ id: "local", resources: { permits: PERMITS } });
  const queue = new AsyncQueue(engine);
  const task = { resources: { permits: 1 } };
  return async (job) => {
    const grant = await queue.acquire(task);
    try {
      await job();
    } finally {
      grant.release();
    }
  };
}

/** The rivals are loaded late, so that they weigh on no other case's memory. */
async function byPQueue(): Promise<Limiter> {
  const { default: PQueue } = await import("p-queue");
  const queue = new PQueue({ concurrency: PERMITS });
  return (job) => queue.add(job);
}

async function byAsyncMutex(): Promise<Limiter> {
  const { Semaphore } = await import("async-mutex");
  const semaphore = new Semaphore(PERMITS);
  return async (job) => {
    const [, release] = await semaphore.acquire();
    try {
      await job();
    } finally {
      release();
    }
  };
}

/** Microseconds a job. Each caller asks again as soon as its job has ended. */
async function timeRound(limit: Limiter, callers: number): Promise<number> {
  let running = 0;
  const job = async (): Promise<void> => {
    if (++running > PERMITS) throw new Error("more jobs ran than there are permits");
    await undefined;
    running--;
  };
  const call = async (): Promise<void> => {
    for (let done = 0; done < JOBS_PER_ROUND / callers; done++) await limit(job);
  };
  const start = performance.now();
  await Promise.all(Array.from({ length: callers }, call));
  return ((performance.now() - start) * 1000) / JOBS_PER_ROUND;
}

/** An absent limiter still takes its turn, as the other commit may field it. */
async function timeLimiters(limiters: readonly (Limiter | undefined)[], callers: number): Promise<Figure[]> {
  const lanes = limiters.map((limiter) => ({ limiter, samples: [] as number[] }));
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    for (const { limiter, samples } of lanes) {
      awaitTurn();
      if (limiter) samples.push(await timeRound(limiter, callers));
    }
  }
  endTurns();
  return lanes.map(({ samples }) => costOf(samples.slice(WARM_UP_ROUNDS)));
}

async function row(scenario: string, callers: number, hasRivals: boolean): Promise<Row> {
  const rivals = hasRivals ? [await byPQueue(), await byAsyncMutex()] : [undefined, undefined];
  const figures = await timeLimiters([byAsyncQueue(), ...rivals], callers);
  const [taskfit, pQueue, asyncMutex] = figures as [Figure, Figure, Figure];
  return {
    scenario,
    callers,
    "taskfit µs": taskfit,
    "p-queue µs": pQueue.value,
    "async-mutex µs": asyncMutex.value,
    "time x p-queue": ratioOf(taskfit, pQueue),
    "time x async-mutex": ratioOf(taskfit, asyncMutex),
  };
}

export async function semaphore(setting: Setting): Promise<Row[]> {
  const rows: Row[] = [];
  for (const { name, callers } of chosenRows(setting, SCENARIOS))
    rows.push(await row(name, callers, setting.hasRivals));
  return rows;
}
