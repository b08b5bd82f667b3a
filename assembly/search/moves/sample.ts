// Choosing among some of the hosts, by a measure that the index knows nothing of.

import { couldTake } from "../../match/fit";
import { Host, Layout, Mover } from "./layout";

/** A prime above any number of workers, so that steps of it come to every host. */
const STRIDE = 15_485_863;
const MOST_VISITS = 16_384;

/** Infinity where the mover cannot go. */
type Price = (layout: Layout, mover: Mover, host: Host) => f64;

/** The cheapest of so many hosts that the mover could go to, taken at random. */
export function cheapestOfSample(layout: Layout, mover: Mover, wanted: i32, priceOf: Price): Host | null {
  const count = layout.hosts.length;
  let position = layout.random.below(count);
  let left = wanted;
  let cheapest: Host | null = null;
  let lowest = Infinity;
  for (let visits = min(count, MOST_VISITS); visits > 0 && left > 0; visits--) {
    position = (position + STRIDE) % count;
    layout.work++;
    const host = layout.hosts.at(position);
    const worker = host.worker;
    if (worker.isExcluded || worker.draining || !couldTake(worker, mover.shape)) continue;
    const price = priceOf(layout, mover, host);
    left -= <i32>(price < Infinity);
    if (price >= lowest) continue;
    lowest = price;
    cheapest = host;
  }
  return cheapest;
}
