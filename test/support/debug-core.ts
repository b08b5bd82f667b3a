// What the debug build lets a test do to an engine from inside.

import { internalsOf } from "../../bindings/engine/engine.js";

export function checkInvariants(engine) {
  internalsOf(engine).core.calls.checkInvariants();
}

/** Runs a call as if no memory were free, and only so many more bytes could be had. */
export function starved(engine, bytes, call) {
  const { calls } = internalsOf(engine).core;
  calls.starveHeap(bytes);
  try {
    return call();
  } finally {
    calls.feedHeap();
  }
}

/** What the core holds on to, its caches of names and shapes aside. */
export function footprint(engine) {
  const { calls, names, shapes } = internalsOf(engine).core;
  shapes.clear();
  names.clear();
  return { names: calls.nameCount(), bytes: calls.bytesInUse() };
}
