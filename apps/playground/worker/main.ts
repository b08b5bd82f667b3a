// The Web Worker. All reading and placing happens here, so the page never waits for it.

import type { Call, Methods, Reply } from "../messages.js";
import { Comparison } from "./comparison.js";
import { type Inputs, readInputs } from "./inputs.js";
import { PlannedPool } from "./planned-pool.js";

let inputs: Inputs;
let comparison: Comparison;
let plannedPool: PlannedPool;

const methods: Methods = {
  async load(sources) {
    inputs = await readInputs(sources);
    return { workers: inputs.workers.specs.length, tasks: inputs.tasks.specs.length, notes: inputs.notes };
  },
  compare(policies) {
    comparison = new Comparison(inputs, policies);
  },
  frame: (offered, focus) => comparison.frame(offered, focus),
  plan(costs) {
    plannedPool = new PlannedPool(inputs, costs);
    return plannedPool.summary;
  },
  viewPlan: (focus) => plannedPool.view(focus),
};

async function answer({ method, params }: Call): Promise<Reply> {
  try {
    return { result: await Reflect.apply(methods[method], methods, params) };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

addEventListener("message", async ({ data, ports }: MessageEvent<Call>) => ports[0]?.postMessage(await answer(data)));
