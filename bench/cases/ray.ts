import { type AcquiredResources, FixedResourceManager, type ResourceRequest } from "taskfit/ray";
import { Random } from "../../apps/support/random.js";
import type { Row } from "../case.js";
import { type Action, timeInTurns } from "../race.js";

const GIB = 2 ** 30;
const REQUEST_KINDS = 61;
const OUTSTANDING = [10, 1000];

/** Trials as Ray Tune asks for them: one bundle, or half the time a small head and one worker. */
function generateRequests(): ResourceRequest[] {
  const random = new Random(4);
  return Array.from({ length: REQUEST_KINDS }, () => {
    const trial = {
      CPU: random.between(1, 8),
      GPU: random.between(1, 10) / 10,
      memory: (random.between(1, 16) * GIB) / 64,
    };
    return { bundles: random.chance(0.5) ? [trial] : [{ CPU: 1 }, trial] };
  });
}

/** Each repeat frees the oldest lease and acquires another. */
function turnover(outstanding: number): Action {
  const manager = new FixedResourceManager({ CPU: 1e6, GPU: 1e5, memory: 8e13 });
  const requests = generateRequests();
  for (const request of requests) manager.requestResources(request);
  let step = 0;
  const acquire = (): AcquiredResources => {
    const lease = manager.acquireResources(requests[step++ % REQUEST_KINDS] as ResourceRequest);
    if (!lease) throw new Error("the budget ran out");
    return lease;
  };
  const leases = Array.from({ length: outstanding }, acquire);
  return (repeats) => {
    for (let i = 0; i < repeats; i++) {
      const seat = step % outstanding;
      manager.freeResources(leases[seat] as AcquiredResources);
      leases[seat] = acquire();
    }
  };
}

/** Acquire + free, with few leases outstanding and with many. */
export function ray(): Row[] {
  const times = timeInTurns(OUTSTANDING.map(turnover));
  return times.map((time, index) => ({
    outstanding: OUTSTANDING[index] as number,
    µs: time,
    "a second": time.value && 1e6 / time.value,
  }));
}
