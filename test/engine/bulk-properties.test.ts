import { POLICIES } from "taskfit";
import { describe, it } from "vitest";
import { seedsFrom } from "../support/seeds.js";
import { checkSeeds } from "./bulk-properties.js";

describe.each(POLICIES)("under %s, the bulk calls equal single ones row by row", (policy) => {
  it("in short batches", () => checkSeeds(seedsFrom(1, 25), policy, { workers: 20, rows: 40 }));

  it("in batches of thousands", () => checkSeeds(seedsFrom(31, 3), policy, { workers: 1200, rows: 5000 }));
});
