// What the quick and the long simulation tests both run.

import { groupOptionsFrom } from "../model/groups.js";
import { AsyncSimulation } from "./async-simulation.js";
import { churn } from "./churn.js";
import { checkForgeries } from "./forgery.js";
import { CLOCKS } from "./mix.js";
import { drain, stream } from "./progress.js";
import { checkReplays } from "./replay.js";
import { Simulation } from "./simulation.js";
import { StarvedSimulation } from "./starved-simulation.js";

const MOST_TICKS = 3000;

const fewWorkers = ({ seed }) => 1 + (seed % 6);

async function churnAndDrain(run, workers = fewWorkers(run)) {
  await churn(run, workers, 150);
  await drain(run);
}

async function churnAndReplay(run, workers) {
  await churnAndDrain(run, workers);
  checkReplays(run);
}

function withManyEvictions(run) {
  Object.assign(run.options, { preempt: true, patience: Infinity });
  run.priorities = [-1, 0, 0, 0.5, 2, 3];
  return churn(run, 1 + (run.seed % 3), 150);
}

/** Every worker has a zone and a rack, and half of what is submitted keeps to one. */
function withDomains(run) {
  const { random, world } = run;
  const makeWorker = world.worker.bind(world);
  const labels = () => ({ zone: random.pick(["a", "b"]), rack: random.between(1, 2) });
  world.worker = (...given) => ({ ...makeWorker(...given), labels: labels() });
  run.submit = (task) => {
    if (random.chance(0.5)) run.submitGroup([task], "pack", groupOptionsFrom(random, 0.2));
    else run.submitGroup(...run.gang().slice(0, 2), groupOptionsFrom(random, 1));
  };
  return churnAndReplay(run, 3 + (run.seed % 4));
}

function withNoPatience(run) {
  run.options.patience = 0;
  run.clock = CLOCKS.sound;
  run.endlessOdds = 0;
  return churnAndReplay(run);
}

function withEndlessTasks(run) {
  run.options.patience = run.random.pick([undefined, 1, 3]);
  run.endlessOdds = 0.15;
  return churnAndDrain(run);
}

async function streamAndReplay(run) {
  await stream(run, 1 + (run.seed % 4), MOST_TICKS);
  checkReplays(run);
}

async function churnAndForge(run) {
  await churn(run, fewWorkers(run), 50);
  checkForgeries(run, 25);
}

/** Each has the seeds that a quick run takes, and the rules that a long run must bring into play. */
export const TRIALS = [
  {
    name: "keeps its rules on a few workers, and decides the same in every replay",
    Kind: Simulation,
    run: churnAndReplay,
    seeds: 6,
    rules: ["heldRoom", "evictions", "handovers", "pulls", "strictPasses", "drainsBesideEndlessTasks"],
  },
  {
    name: "does so on so many that the index is used, and many gain room at once",
    Kind: Simulation,
    run: (run) => churnAndReplay(run, 36 + (run.seed % 8)),
    seeds: 1,
    rules: ["starts"],
  },
  {
    name: "evicts the cheapest victims",
    Kind: Simulation,
    run: withManyEvictions,
    seeds: 6,
    rules: ["searchedEvictions", "gangEvictions"],
  },
  {
    name: "keeps gangs within their domains",
    Kind: Simulation,
    run: withDomains,
    seeds: 6,
    rules: ["startsWithin", "gangEvictions", "handovers", "heldRoom"],
  },
  {
    name: "starves no task under a steady stream",
    Kind: Simulation,
    run: streamAndReplay,
    seeds: 6,
    rules: ["watchedStarts", "heldRoom"],
  },
  {
    name: "loses no task when memory runs out",
    Kind: StarvedSimulation,
    run: churnAndDrain,
    seeds: 3,
    rules: ["refusals", "evictions", "heldRoom"],
  },
  {
    name: "keeps its rules as an AsyncQueue",
    Kind: AsyncSimulation,
    run: churnAndDrain,
    seeds: 3,
    rules: ["evictions", "handovers", "heldRoom"],
  },
  {
    name: "refuses a forged snapshot, or works on",
    Kind: Simulation,
    run: churnAndForge,
    seeds: 3,
    rules: ["forgeriesOpened", "forgeriesRefused"],
  },
  {
    name: "lets nothing delay the first under a patience of 0",
    Kind: Simulation,
    run: withNoPatience,
    seeds: 4,
    rules: ["strictPasses"],
  },
  {
    name: "starts all that it can beside tasks that never end",
    Kind: Simulation,
    run: withEndlessTasks,
    seeds: 6,
    rules: ["drainsBesideEndlessTasks", "heldRoom"],
  },
];
