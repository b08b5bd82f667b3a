// What a client can call: the engine's methods and its queue's, by name.

import { TaskfitError } from "../../bindings/core/errors.js";
import { checkFields } from "../../bindings/engine/check.js";
import { Engine } from "../../bindings/engine/engine.js";
import { planCapacity } from "../../bindings/engine/plan.js";
import { parseQuantity } from "../../bindings/engine/quantity.js";
import type { Policy, TaskSpec } from "../../bindings/engine/types.js";
import type { QueueOptions } from "../../bindings/queue/options.js";
import { Queue } from "../../bindings/queue/queue.js";
import type { Method } from "./json-rpc.js";
import {
  asCount,
  asIs,
  asQueueOptions,
  asResources,
  asTasks,
  asWorkers,
  fromBase64,
  type Reader,
  toBase64,
} from "./values.js";

/** A reader for each parameter. The compiler insists on a line for every method that the class has. */
type Signatures<Name extends string> = Record<Name, readonly Reader[]>;

const ENGINE: Signatures<Exclude<keyof Engine, "prepare" | "snapshot">> = {
  addWorker: [asWorkers],
  updateWorker: [asIs, asWorkers],
  removeWorker: [asIs],
  worker: [asIs],
  workers: [],
  place: [asTasks],
  placeAll: [asTasks, asIs],
  placeGroup: [asTasks, asIs],
  adopt: [asTasks, asIs, asIs],
  resize: [asIs, asResources],
  release: [asIs],
  placement: [asIs],
  placements: [asIs],
  task: [asIs],
  totals: [],
  candidates: [asTasks, asCount],
  scoreAll: [asTasks],
  explain: [asTasks],
};

const QUEUE: Signatures<keyof Queue> = {
  submit: [asTasks],
  submitGroup: [asTasks, asIs],
  cancel: [asIs],
  dispatch: [],
  pending: [],
};

/** A parameter that is null counts as left out. */
function method(readers: readonly Reader[], run: (...args: never[]) => unknown): Method {
  return (params) => {
    if (params.length > readers.length)
      throw new TaskfitError("invalid-input", `params: expected at most ${readers.length}, got ${params.length}`);
    return run(...(readers.map((read, index) => read(params[index] ?? undefined)) as never[]));
  };
}

function forward<Name extends string>(
  signatures: Signatures<Name>,
  target: () => Record<NoInfer<Name>, (...args: never[]) => unknown>,
): [string, Method][] {
  const names = Object.keys(signatures) as Name[];
  return names.map((name) => [name, method(signatures[name], (...args) => target()[name](...args))]);
}

/** The methods of a new engine. */
export function engineMethods(defaultPolicy: Policy): ReadonlyMap<string, Method> {
  let engine = new Engine({ policy: defaultPolicy });
  let queue: Queue | undefined;

  function replaceEngine(next: Engine): void {
    engine = next;
    queue = undefined;
  }

  function reset(options: unknown = {}): void {
    const fields = checkFields(options, "", ["policy", "decimals"], "options");
    replaceEngine(new Engine({ policy: defaultPolicy, ...fields }));
  }

  function createQueue(options?: QueueOptions): void {
    queue = new Queue(engine, options);
  }

  function requireQueue(): Queue {
    if (!queue) throw new TaskfitError("invalid-input", "method: there is no queue yet; call createQueue first");
    return queue;
  }

  /** The checked task stands for itself. A handle would have to be freed, and would die with the server. */
  function prepare(task: TaskSpec): TaskSpec {
    engine.prepare(task);
    return task;
  }

  return new Map([
    ...forward(ENGINE, () => engine),
    ...forward(QUEUE, requireQueue),
    ["prepare", method([asTasks], prepare)],
    ["snapshot", method([], () => toBase64(engine.snapshot()))],
    ["restore", method([fromBase64], (bytes: Uint8Array) => replaceEngine(Engine.restore(bytes)))],
    ["reset", method([asIs], reset)],
    ["createQueue", method([asQueueOptions], createQueue)],
    ["planCapacity", method([asTasks, asWorkers], planCapacity)],
    ["parseQuantity", method([asCount], parseQuantity)],
  ]);
}
