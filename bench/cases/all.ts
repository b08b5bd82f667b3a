import type { Case } from "../case.js";
import { fill } from "./fill.js";
import { lapis } from "./lapis.js";
import { flatMemory, memory } from "./memory.js";
import { PORTABLE_CASES } from "./portable.js";
import { queue } from "./queue.js";
import { ray } from "./ray.js";
import { scaler } from "./scaler.js";
import { startUp } from "./start-up.js";

export const CASES = new Map<string, Case>([
  ...PORTABLE_CASES,
  ["fill", fill],
  ["memory", memory],
  ["flat-memory", flatMemory],
  ["start-up", startUp],
  ["queue", queue],
  ["ray", ray],
  ["scaler", scaler],
  ["lapis", lapis],
]);
