import { POLICIES } from "taskfit";
import { describe, it } from "vitest";
import { seedsFrom } from "../support/seeds.js";
import { checkSeeds } from "./bulk-properties.js";

describe.each(POLICIES)("under %s, the bulk calls equal single ones row by row", (policy) => {
  it("in short batches", () => checkSeeds(seedsFrom(1000, 500), policy, { workers: 20, rows: 40 }));

  it("in batches of thousands", () => checkSeeds(seedsFrom(2000, 10), policy, { workers: 1200, rows: 5000 }));
});
