// Workers made from types, to ask the engine how full a plan is and why it left tasks out.

import { Engine, type WorkerType } from "taskfit";
import type { TypeFile, WorkerFile } from "../../files/index.js";
import { decimalsFor } from "../../support/amounts.js";

/** Without the fields that only a type has. */
export function workersOf(types: TypeFile): WorkerFile {
  return { ...types, specs: types.specs.map(({ cost, max, overhead, ...worker }) => worker) };
}

/** The overhead is held as one more task, so `maxTasks` is raised by one. */
export function addWorkerOf(engine: Engine, type: WorkerType, id: string): void {
  const { cost, max, overhead, maxTasks = Infinity, ...worker } = type;
  engine.addWorker({ ...worker, id, maxTasks: maxTasks + 1 });
  engine.adopt({ resources: overhead }, id);
}

/** One new worker of each type, under the type's id. */
export function poolOfTypes({ specs }: TypeFile): Engine {
  const engine = new Engine({ decimals: decimalsFor(specs) });
  for (const type of specs) addWorkerOf(engine, type, type.id);
  return engine;
}
