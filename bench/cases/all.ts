import type { Case } from "../case.js";
import { dispatch } from "./dispatch.js";
import { fill } from "./fill.js";
import { gpuWaits } from "./gpu-waits.js";
import { jobLogs } from "./job-logs.js";
import { lapis } from "./lapis.js";
import { flatMemory, memory } from "./memory.js";
import { PORTABLE_CASES } from "./portable.js";
import { queue } from "./queue.js";
import { queueMemory } from "./queue-memory.js";
import { ray } from "./ray.js";
import { scaler } from "./scaler.js";
import { semaphore } from "./semaphore.js";
import { startUp } from "./start-up.js";

export const CASES = new Map<string, Case>([
  ...PORTABLE_CASES,
  ["fill", fill],
  ["memory", memory],
  ["flat-memory", flatMemory],
  ["start-up", startUp],
  ["queue", queue],
  ["job-logs", jobLogs],
  ["gpu-waits", gpuWaits],
  ["dispatch", dispatch],
  ["queue-memory", queueMemory],
  ["semaphore", semaphore],
  ["ray", ray],
  ["scaler", scaler],
  ["lapis", lapis],
]);
