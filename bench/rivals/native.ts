// The native scans, compiled on the spot into a Node addon, so that they take turns with the others in one process.

import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Churn, type Contender, PICKS_KEPT } from "../churn.js";
import { Columns } from "./columns.js";

/** Beside the bundle, so that two commits' processes do not write one file. */
const ADDON = fileURLToPath(new URL("native-scan.node", import.meta.url));
/** How much of a failed compiler's output is shown. */
const COMPILER_LINES = 5;

interface Addon {
  /** Copies the state. Returns a function that makes the next so many decisions, and notes the first in `picks`. */
  start(usesCodes: boolean, deviceColumn: number, ...arrays: ArrayBufferView[]): (decisions: number) => void;
}

function contender(addon: Addon, churn: Churn, columns: Columns, usesCodes: boolean): Contender {
  const { deviceColumn, weights, requests, scores, devices, seats, reach } = columns;
  const picks = new Int32Array(PICKS_KEPT);
  const arrays = [picks, churn.departures, churn.arrivals, seats, weights, requests, scores, devices, ...reach];
  const decide = addon.start(usesCodes, deviceColumn, ...arrays);
  let made = 0;
  return {
    name: usesCodes ? "C++ i16 scan" : "C++ f64 scan",
    advance(decisions) {
      decide(decisions);
      made += decisions;
    },
    picks: () => Array.from(picks.subarray(0, made), (worker) => churn.workload.workers[worker]?.id ?? null),
  };
}

function compileAddon(): Addon | undefined {
  const headers = join(dirname(process.execPath), "../include/node");
  const flags = ["-std=c++17", "-O3", "-march=native", "-shared", "-fPIC", "-I", headers, "-o", ADDON];
  const { status, error, stderr } = spawnSync(process.env.CXX ?? "c++", [...flags, "bench/rivals/native-scan.cpp"]);
  if (status === 0) return createRequire(import.meta.url)(ADDON);
  console.warn("The native scans are left out: they need a C++ compiler, Node's headers and AVX2.");
  console.warn(error?.message ?? String(stderr).split("\n").slice(0, COMPILER_LINES).join("\n"));
  return undefined;
}

let compiled: { addon: Addon | undefined } | undefined;

/** Undefined without a C++ compiler, Node's headers or AVX2. */
export function nativeScans(churn: Churn): { f64: Contender; i16: Contender } | undefined {
  compiled ??= { addon: compileAddon() };
  const { addon } = compiled;
  if (!addon) return undefined;
  const columns = new Columns(churn);
  return { f64: contender(addon, churn, columns, false), i16: contender(addon, churn, columns, true) };
}
