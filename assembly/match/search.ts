// One whole decision.

import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { workers } from "../pool/workers";
import { askHolders } from "./ask-holders";
import { forgetWaste, wastedOnRules } from "./consider";
import { refineSieve, setSieve } from "./index/sieve";
import { root } from "./index/tree";
import { FEW_WORKERS, settle } from "./index/upkeep";
import { policy } from "./policy";
import { chosenWorker, startShortlist } from "./shortlist";
import { walkByBound, walkByStanding } from "./walk";

/** Fills the shortlist with the best `length` workers that fit. */
export function search(request: Request, length: i32): void {
  settle();
  startShortlist(length);
  if (askHolders(request)) return;

  const surcharge = policy.surcharge;
  setSieve(request);
  if (surcharge) {
    surcharge.prepare(request);
    walkByBound(root, request, surcharge);
  } else {
    walkByStanding(root, request);
  }

  // A new row costs a visit to every worker, so one is made only when the lack of it has cost as much.
  if (wastedOnRules > workers.length + FEW_WORKERS) {
    refineSieve(request);
    forgetWaste();
  }
}

export function chooseWorker(request: Request): Worker | null {
  search(request, 1);
  return chosenWorker();
}
