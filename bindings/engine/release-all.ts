import { MAX_LEASES, ROWS_PER_MESSAGE } from "../../assembly/protocol.js";
import { fieldOf, invalid } from "../core/errors.js";
import type { Channel } from "./channel.js";
import { checkArrayLike } from "./check.js";

const FIELD = "leasesOrIds";

/** Numbers in a real typed array need no checking, and reading them runs none of the caller's code. */
function leasesOf(channel: Channel, given: ArrayLike<unknown>, count: number): ArrayLike<number> {
  if (given instanceof Float64Array && ArrayBuffer.isView(given)) return given;
  const entries: unknown[] = new Array(count);
  for (let index = 0; index < count; index++) {
    const entry = given[index];
    if (typeof entry !== "number" && typeof entry !== "string")
      throw invalid(fieldOf(FIELD, index), "a lease or a task's id", entry);
    entries[index] = entry;
  }
  return entries.map((entry) => channel.leaseOf(entry));
}

/** Returns how many were held. */
export function releaseEach(channel: Channel, leasesOrIds: ArrayLike<unknown>): number {
  const count = checkArrayLike(leasesOrIds, FIELD, MAX_LEASES);
  const leases = leasesOf(channel, leasesOrIds, count);
  const { core, observer } = channel;
  let released = 0;
  for (let start = 0; start < count; start += ROWS_PER_MESSAGE) {
    const end = Math.min(start + ROWS_PER_MESSAGE, count);
    core.begin();
    const words = core.inbox.words;
    for (let index = start; index < end; index++) words[index - start] = leases[index] as number;
    const held = core.calls.releaseAll(end - start);
    for (let i = 0; observer && i < held; i++) observer.released(core.outbox.read());
    released += held;
  }
  return released;
}
