// Workers made from types, to ask the engine how full a plan is and why it left tasks out.

import { Engine } from "../../engine/engine.js";
import type { WorkerType } from "../../engine/plan.js";
import type { TypeFile } from "../files/index.js";

/** The overhead is held as a task, which gets a slot of its own. */
export function addWorkerOf(engine: Engine, type: WorkerType, id: string): void {
  const { cost, max, overhead, maxTasks = Infinity, ...worker } = type;
  engine.addWorker({ ...worker, id, maxTasks: maxTasks + 1 });
  engine.adopt({ resources: overhead }, id);
}

/** One new worker of each type, under the type's id. */
export function poolOfTypes({ specs }: TypeFile): Engine {
  const engine = new Engine();
  for (const type of specs) addWorkerOf(engine, type, type.id);
  return engine;
}
