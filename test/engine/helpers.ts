import { Engine } from "taskfit";
import { expect } from "vitest";
import { checkError } from "../support/errors.js";

export function poolOf(workers, options) {
  const engine = new Engine(options);
  for (const worker of workers) engine.addWorker(worker);
  return engine;
}

/** An engine whose only worker is "w". */
export function oneWorker(resources, options) {
  return poolOf([{ id: "w", resources }], options);
}

export function copies(count, task) {
  return Array.from({ length: count }, () => task);
}

/** Offers the task so many times, and returns how many were placed. */
export function countPlaced(engine, count, task) {
  return engine.placeAll(copies(count, task)).filter(Boolean).length;
}

/** The ids of the workers that would take the task, sorted. */
export function takers(engine, task) {
  return engine
    .candidates(task)
    .map(({ worker }) => worker)
    .sort();
}

export function errorFrom(call) {
  try {
    call();
  } catch (error) {
    checkError(error);
    return error;
  }
  return expect.fail("expected a TaskfitError, but nothing was thrown");
}

export function stateOf(engine) {
  return { workers: engine.workers(), placements: engine.placements() };
}

/** The call must throw this code, mention each of the words, and leave the engine as it was. */
export function expectRefusal(engine, call, code, ...words) {
  const before = stateOf(engine);
  const error = errorFrom(call);
  expect(error.code).toBe(code);
  for (const word of words) expect(error.message).toContain(word);
  expect(stateOf(engine)).toEqual(before);
  return error;
}
