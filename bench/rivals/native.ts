// The native scans, compiled on the spot into a Node addon, so that they take turns with the others in one process.

import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type { Setting } from "../case.js";
import { type Churn, type Contender, PICKS_KEPT } from "../churn.js";
import { Columns } from "./columns.js";

const ADDON = resolve("build/native-scan.node");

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

/** Undefined without a C++ compiler, Node's headers or AVX2. */
export function compileNativeScans(): Setting["nativeScans"] {
  const headers = join(dirname(process.execPath), "../include/node");
  const flags = ["-std=c++17", "-O3", "-march=native", "-shared", "-fPIC", "-I", headers, "-o", ADDON];
  const { status } = spawnSync(process.env.CXX ?? "c++", [...flags, "bench/rivals/native-scan.cpp"]);
  if (status !== 0) {
    console.warn("The native scans are left out: they need a C++ compiler, Node's headers and AVX2.");
    return undefined;
  }
  const addon: Addon = createRequire(import.meta.url)(ADDON);
  return (churn) => {
    const columns = new Columns(churn);
    return { f64: contender(addon, churn, columns, false), i16: contender(addon, churn, columns, true) };
  };
}
