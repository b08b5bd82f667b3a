// npm run bench:bullmq -- [empty | mixed] [--runs N]
// taskfit/bullmq beside plain BullMQ, through a real Redis. It needs redis-server on PATH.

import { parseArgs } from "node:util";
import type { Needs } from "taskfit/bullmq";
import { formatCount, formatTable } from "../../apps/support/format.js";
import { Random } from "../../apps/support/random.js";
import { Redis } from "../../test/hosts-real/bullmq/redis.js";
import { median } from "../figure.js";
import { Crew, type Member, secondsToFinish } from "./crew.js";
import { type JobData, serve } from "./serve.js";

const DISPATCHER: Member = { kind: "dispatcher" };
const THROUGHPUT_CASES = [
  { processes: 1, concurrency: 1, jobs: 5000, sizes: 1 },
  { processes: 1, concurrency: 10, jobs: 15_000, sizes: 1 },
  { processes: 1, concurrency: 100, jobs: 15_000, sizes: 1 },
  { processes: 4, concurrency: 25, jobs: 15_000, sizes: 1 },
  { processes: 1, concurrency: 100, jobs: 15_000, sizes: 20 },
  { processes: 1, concurrency: 100, jobs: 15_000, sizes: 15_000 },
];

const MACHINES = 3;
const MACHINE = { CPU: 16, GPU: { devices: 2 } };
const MIXED_JOBS = 600;
/** Weights, needs, and the least and most milliseconds. */
const MIX = [
  [70, { resources: { CPU: 1 }, span: [50, 150] }],
  [14, { resources: { CPU: 4 }, span: [100, 300] }],
  [10, { resources: { CPU: 2, GPU: 0.5 }, span: [100, 300] }],
  [5, { resources: { CPU: 4, GPU: 1 }, span: [200, 400] }],
  [1, { resources: { CPU: 12, GPU: 2 }, span: [300, 500] }],
] as const;

function copies<T>(count: number, item: T): T[] {
  return Array.from({ length: count }, () => item);
}

/** They differ in memory, of which there is plenty. */
function emptyJobs(count: number, sizes: number): JobData[] {
  const needsOf = (index: number): Needs => ({ resources: { CPU: 1, memory: 1 + (index % sizes) } });
  return Array.from({ length: count }, (_, index) => ({ needs: needsOf(index), milliseconds: 0 }));
}

/** The two take turns, after one round each to warm up. */
async function throughput({ connection }: Redis, runs: number): Promise<string> {
  const rows = [["Processes × concurrency", "Sizes of job", "BullMQ, jobs/s", "taskfit, jobs/s", "Ratio"]];
  for (const { processes, concurrency, jobs, sizes } of THROUGHPUT_CASES) {
    const runners = copies<Member>(processes, { kind: "runner", resources: { CPU: concurrency, memory: "1Gi" } });
    const plain = await Crew.start(connection, copies<Member>(processes, { kind: "worker", concurrency }));
    const fitted = await Crew.start(connection, [DISPATCHER, ...runners]);
    const rateOf = async (crew: Crew): Promise<number> =>
      jobs / secondsToFinish(await crew.run(emptyJobs(jobs, sizes)));
    const pairs: [number, number][] = [];
    for (let run = 0; run <= runs; run++) pairs.push([await rateOf(plain), await rateOf(fitted)]);
    pairs.shift();
    const rates = [0, 1].map((side) => formatCount(Math.round(median(pairs.map((pair) => pair[side] as number)))));
    const ratio = median(pairs.map(([theirs, ours]) => ours / theirs));
    rows.push([`${processes} × ${concurrency}`, formatCount(sizes), ...rates, `${Math.round(100 * ratio)}%`]);
    await Promise.all([plain.stop(), fitted.stop()]);
  }
  return formatTable(rows);
}

function mixedJobs(seed: number): JobData[] {
  const random = new Random(seed);
  return Array.from({ length: MIXED_JOBS }, () => {
    const { resources, span } = random.weighted<(typeof MIX)[number][1]>(MIX);
    return { needs: { resources }, milliseconds: random.between(span[0], span[1]) };
  });
}

/** Seconds to finish, the longest wait, the large jobs' mean wait, and the bounces. */
async function runMixed(crew: Crew, jobs: JobData[]): Promise<number[]> {
  const result = await crew.run(jobs);
  const waits = result.completed.map((job) => ({ job, seconds: ((job.processedOn as number) - result.start) / 1000 }));
  const large = waits.filter(({ job }) => job.data.needs.resources?.GPU === 2);
  return [
    secondsToFinish(result),
    Math.max(...waits.map(({ seconds }) => seconds)),
    large.reduce((sum, { seconds }) => sum + seconds, 0) / large.length,
    result.completed.reduce((sum, job) => sum + job.attemptsStarted - 1, 0),
  ];
}

async function mixed({ connection }: Redis, runs: number): Promise<string> {
  const bouncer = (bounceDelay: number): Member => ({
    kind: "bouncer",
    resources: MACHINE,
    concurrency: 16,
    bounceDelay,
  });
  const crews: [string, Member[]][] = [
    ["taskfit", [DISPATCHER, ...copies<Member>(MACHINES, { kind: "runner", resources: MACHINE })]],
    ["Concurrency 1, the most that is safe", copies<Member>(MACHINES, { kind: "worker", concurrency: 1 })],
    ["Bouncing for 20 ms", copies(MACHINES, bouncer(20))],
    ["Bouncing for 200 ms", copies(MACHINES, bouncer(200))],
  ];
  const rows = [["Runners", "All done, s", "Longest wait, s", "Large jobs' mean wait, s", "Bounces"]];
  for (const [name, members] of crews) {
    const crew = await Crew.start(connection, members);
    const results: number[][] = [];
    for (let run = 1; run <= runs; run++) results.push(await runMixed(crew, mixedJobs(run)));
    const medians = [0, 1, 2, 3].map((column) => median(results.map((result) => result[column] as number)));
    rows.push([name, ...medians.slice(0, 3).map((seconds) => seconds.toFixed(1)), formatCount(medians[3] as number)]);
    await crew.stop();
  }
  return formatTable(rows);
}

async function measure(runs: number, parts: string[]): Promise<void> {
  const redis = await Redis.start();
  try {
    if (parts.includes("empty")) console.log(`Jobs that do nothing\n\n${await throughput(redis, runs)}\n`);
    if (parts.includes("mixed")) console.log(`${MIXED_JOBS} CPU and GPU jobs\n\n${await mixed(redis, runs)}`);
  } finally {
    await redis.stop();
  }
}

const options = { runs: { type: "string", default: "5" }, serve: { type: "string" } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (values.serve) serve(JSON.parse(values.serve));
else await measure(Number(values.runs), positionals.length > 0 ? positionals : ["empty", "mixed"]);
