import type { Case } from "../case.js";
import { cliffs } from "./cliffs.js";
import { features } from "./features.js";
import { growth } from "./growth.js";
import { bestFit, distinct, minFragmentation, policies } from "./matching.js";
import { placeGroup } from "./place-group.js";
import { racks } from "./racks.js";
import { scoreAll } from "./score-all.js";
import { snapshots } from "./snapshots.js";
import { tail } from "./tail.js";

/** The cases that need nothing from Node. */
export const PORTABLE_CASES = new Map<string, Case>([
  ["best-fit", bestFit],
  ["policies", policies],
  ["min-fragmentation", minFragmentation],
  ["features", features],
  ["distinct", distinct],
  ["growth", growth],
  ["place-group", placeGroup],
  ["racks", racks],
  ["score-all", scoreAll],
  ["tail", tail],
  ["cliffs", cliffs],
  ["snapshots", snapshots],
]);
