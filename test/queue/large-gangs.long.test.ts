// A job log on many workers, where a wide job is a gang, against the same log on one worker that has all the processors.
// It runs on the real logs if TASKFIT_DATA names a folder that holds swf/, and otherwise on a generated one.

import { describe, expect, it } from "vitest";
import { generateLog, readLogs } from "../../bench/waits/logs.js";
import { replay } from "../../bench/waits/replay.js";
import { cpu, timedQueueOn } from "./helpers.js";

const data = process.env.TASKFIT_DATA;
const JOBS = 20_000;
const CPUS_EACH = 8;

function schedulerOn(workers, size, hasDurations) {
  const { clock, engine, queue, start } = timedQueueOn(Array(workers).fill(size));
  const partsOf = new Map();
  const jobOf = new Map();
  return {
    submit(job, now) {
      const duration = hasDurations ? job.estimate : undefined;
      const parts = Array.from({ length: Math.ceil(job.width / size) }, (_, part) =>
        cpu(`${jobOf.size}.${part}`, Math.min(job.width - part * size, size), { duration }),
      );
      clock.time = now;
      partsOf.set(job, parts);
      jobOf.set(parts[0].id, job);
      queue.submitGroup(parts);
    },
    end(job, now) {
      clock.time = now;
      engine.releaseAll(partsOf.get(job).map(({ id }) => id));
    },
    dispatch(now) {
      clock.time = now;
      return start().flatMap((id) => jobOf.get(id) ?? []);
    },
  };
}

describe.each(data ? readLogs(`${data}/swf`) : [generateLog()])("$name on many workers", ({ processors, jobs }) => {
  const workers = Math.ceil(processors / CPUS_EACH);
  const bothWays = (hasDurations) => [
    replay(jobs.slice(0, JOBS), schedulerOn(workers, CPUS_EACH, hasDurations)),
    replay(jobs.slice(0, JOBS), schedulerOn(1, workers * CPUS_EACH, hasDurations)),
  ];

  it.each([true, false])("waits at most twice as long as on one (with durations: %s)", (hasDurations) => {
    const [onMany, onOne] = bothWays(hasDurations);
    expect(onMany.mean).toBeLessThan(2 * onOne.mean);
    expect(onMany.longest).toBeLessThan(2 * onOne.longest);
  });
});
