// A Redis for a test file, and a scene for each of its tests.

import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { until } from "../program.js";
import { Redis } from "./redis.js";
import { Scene } from "./scene.js";

export const ONE = { CPU: 1 };
export let redis: Redis;
export let scene: Scene;

/** Call it at the top of the file. */
export function setStage() {
  beforeAll(async () => {
    redis = await Redis.start();
  });
  afterAll(() => redis.stop());
  beforeEach(() => {
    scene = new Scene(redis.connection);
  });
  afterEach(async () => {
    await scene.close();
    expect(scene.errors).toEqual([]);
  });
}

export async function replaceScene(connection, queueOptions) {
  await scene.close();
  scene = new Scene(connection, queueOptions);
}

export const known = (dispatcher, id) => until(`${id} to be known`, () => dispatcher.status(id), 5);
export const joined = (dispatcher, runners) => until("the runners", () => dispatcher.stats()?.runners === runners, 5);

/** One runner with one CPU, which the job "first" holds. */
export async function occupied(options) {
  const dispatcher = scene.dispatcher(options);
  const runner = scene.runner(ONE);
  await scene.add("first", ONE);
  await scene.start("first");
  return { dispatcher, runner };
}
