import { Engine } from "taskfit";
import { expect, it } from "vitest";
import { checkInvariants, starved } from "../support/debug-core.js";

const WORKERS = 300;

/** Every worker but the last holds a task of the group, and no rule has needed them counted yet. */
function nearlySpread() {
  const engine = new Engine();
  for (let i = 0; i < WORKERS; i++) engine.addWorker({ id: `w${i}` });
  for (let i = 0; i < WORKERS - 1; i++) engine.adopt({ spread: { group: "g" } }, `w${i}`);
  return engine;
}

it.each([{ maxPerDomain: 1 }, { maxSkew: 1 }])("places a batch with %j whole or not at all", (limit) => {
  const outcomes = new Set();
  for (let bytes = 0; bytes < 12_000; bytes += 400) {
    const engine = nearlySpread();
    const tasks = [{}, { spread: { group: "g", ...limit } }];
    try {
      const placed = starved(engine, bytes, () => engine.placeAll(tasks));
      outcomes.add(placed.map(({ worker }) => worker).join());
    } catch (error) {
      outcomes.add(`${error.code}, ${engine.placements().length} held`);
    }
    checkInvariants(engine);
  }
  expect(outcomes).toEqual(new Set(["limit, 299 held", "w0,w299"]));
});
