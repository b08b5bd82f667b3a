// The Web Worker. All reading and placing happens here, so the page never waits for it.

import { notesOf } from "../../analysis/inputs.js";
import { type Call, type Methods, Refused, type Reply } from "../messages.js";
import { Comparison } from "./comparison.js";
import { type Loaded, load } from "./inputs.js";
import { MovedPool } from "./moved-pool.js";
import { PlannedPool } from "./planned-pool.js";

let loaded: Loaded;
let comparison: Comparison;
let plannedPool: PlannedPool;
let movedPool: MovedPool;

const methods: Methods = {
  async load(sources) {
    loaded = await load(sources);
    const { workers, tasks } = loaded.inputs;
    return { workers: workers.specs.length, tasks: tasks.specs.length };
  },
  compare(policies) {
    const { workers, tasks } = loaded.inputs;
    comparison = new Comparison(loaded.inputs, policies);
    return notesOf(workers, tasks, { name: tasks.name, notes: comparison.notes });
  },
  frame: (offered, focus) => comparison.frame(offered, focus),
  plan(costs) {
    plannedPool = new PlannedPool(loaded.planInputs(), costs);
    return plannedPool.summary;
  },
  viewPlan: (focus) => plannedPool.view(focus),
  planMoves(options) {
    movedPool = new MovedPool(loaded.runningInputs(), options);
    return movedPool.summary;
  },
  movedWorker: (position) => movedPool.workerAt(position),
};

async function answer({ method, params }: Call): Promise<Reply> {
  try {
    return { result: await Reflect.apply(methods[method], methods, params) };
  } catch (error) {
    const offers = error instanceof Refused ? error.offers : [];
    return { error: error instanceof Error ? error.message : String(error), offers };
  }
}

addEventListener("message", async ({ data, ports }: MessageEvent<Call>) => ports[0]?.postMessage(await answer(data)));
