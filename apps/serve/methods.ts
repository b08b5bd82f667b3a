// What a client can call: the engine's methods and its queue's, by name.

import {
  Engine,
  type EngineOptions,
  type Policy,
  parseQuantity,
  planCapacity,
  Queue,
  type QueueOptions,
  type TaskSpec,
} from "taskfit";
import { fieldError, invalidField } from "../support/errors.js";
import { isObject } from "../support/objects.js";
import type { Method } from "./json-rpc.js";
import {
  asColumns,
  asCount,
  asIs,
  asMoveGoal,
  asQueueOptions,
  asResources,
  asTasks,
  asTenantOptions,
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
  placeColumns: [asColumns],
  placeGroup: [asTasks, asIs, asIs],
  adopt: [asTasks, asIs, asIs],
  resize: [asIs, asResources],
  move: [asIs, asIs, asIs],
  planMoves: [asMoveGoal],
  release: [asIs],
  releaseAll: [asIs],
  placement: [asIs],
  placements: [asIs],
  task: [asIs],
  totals: [],
  candidates: [asTasks, asCount],
  scoreAll: [asTasks],
  explain: [asTasks],
};

const QUEUE: Signatures<Exclude<keyof Queue, "engine" | "snapshot">> = {
  submit: [asTasks],
  submitGroup: [asTasks, asIs, asIs],
  cancel: [asIs],
  dispatch: [],
  next: [asIs],
  pending: [],
  status: [asIs],
  stats: [],
  setTenant: [asIs, asTenantOptions],
  setPriority: [asIs, asIs],
};

const RESET_OPTIONS = ["policy", "decimals"];
const PLAN_OPTIONS = ["ordered", "decimals"];

/** A parameter that is null counts as left out. */
function method(readers: readonly Reader[], run: (...args: never[]) => unknown): Method {
  return (params) => {
    if (params.length > readers.length)
      throw fieldError(["params"], `expected at most ${readers.length}, got ${params.length}`);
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

/** Refuses `module`, which JSON cannot carry, like any unknown field. The engine checks the values. */
function checkOptions(options: unknown, known: readonly string[]): EngineOptions {
  if (!isObject(options)) throw invalidField(["options"], "an object", options);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) throw fieldError([unknown], `unknown field; expected one of ${known.join(", ")}`);
  return options;
}

const asPlanOptions: Reader = (options = {}) => checkOptions(options, PLAN_OPTIONS);

/** The queue checks the rest, and refuses what is no object. */
function withClock(options: unknown, clock: () => number): QueueOptions {
  if (!isObject(options)) return options as QueueOptions;
  if ("clock" in options) throw fieldError(["clock"], "JSON cannot carry a function; give the time with setTime");
  return { ...options, clock };
}

/** The methods of a new engine. */
export function engineMethods(defaultPolicy: Policy): ReadonlyMap<string, Method> {
  let engine = new Engine({ policy: defaultPolicy });
  let queue: Queue | undefined;
  // A queue ignores NaN, so its time starts with the client's first reading, whatever that is.
  let time = Number.NaN;
  const clock = (): number => time;

  function setTime(reading: unknown): void {
    if (!Number.isFinite(reading)) throw invalidField(["time"], "a finite number", reading);
    time = reading as number;
    // The queue takes a reading before any call that could place a task, and keeps none that `status` has taken.
    engine.placeAll([]);
  }

  function replaceEngine(next: Engine): void {
    engine = next;
    queue = undefined;
  }

  function reset(options: unknown = {}): void {
    replaceEngine(new Engine({ policy: defaultPolicy, ...checkOptions(options, RESET_OPTIONS) }));
  }

  function createQueue(options: unknown = {}): void {
    queue = new Queue(engine, withClock(options, clock));
  }

  function restoreQueue(bytes: Uint8Array): void {
    queue = Queue.restore(bytes, { clock });
    engine = queue.engine;
  }

  function requireQueue(): Queue {
    if (!queue) throw fieldError(["method"], "there is no queue yet; call createQueue first");
    return queue;
  }

  /** Returns the checked task itself. A handle would have to be freed, and would not outlive the server. */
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
    ["snapshotQueue", method([], () => toBase64(requireQueue().snapshot()))],
    ["restoreQueue", method([fromBase64], restoreQueue)],
    ["setTime", method([asIs], setTime)],
    ["planCapacity", method([asTasks, asWorkers, asPlanOptions], planCapacity)],
    ["parseQuantity", method([asCount], parseQuantity)],
  ]);
}
