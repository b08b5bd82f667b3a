// A claim holds a place in its worker's domains, as well as room on the worker.

import { Reservation, Waiter } from "../ledger/reservations";
import { domainOf, groupOf, SpreadGroup } from "../ledger/spread-groups";
import { Worker } from "../ledger/worker";
import { limitOf } from "../match/spread";
import { SpreadRule, TaskShape } from "../model/task-shape";
import { firstPair, Pair } from "../support/pairs";

/** Whether one more task of a group on a worker would leave too few places for a reservation, by the holder's own rules. */
function crowdsOut(reservation: Reservation, group: SpreadGroup, worker: Worker): bool {
  let claimed = 0;
  let claim = reservation.firstClaim;
  while (claim) {
    const shape = claim.shape;
    let isCounted = false;
    for (let i = 0; i < shape.spreads.length; i++) {
      const rule = shape.spreads.at(i);
      const domain = domainOf(worker, rule.key);
      if (groupOf(rule) !== group || !domain || domain !== domainOf(claim.worker, rule.key)) continue;
      if (!isCounted) claimed++;
      isCounted = true;
      // `limitOf` spares itself the skew while the group is empty, since one task cannot break it then.
      const limit = group.isEmpty ? min(rule.maxSkew, rule.maxPerDomain) : limitOf(rule, shape);
      if (group.countIn(rule.key, domain) + claimed >= limit) return true;
    }
    claim = claim.next;
  }
  return false;
}

/** Whether a waiter's task on a worker would take a place in a domain that is held for another. */
export function takesHeldDomain(waiter: Waiter, worker: Worker, shape: TaskShape): bool {
  for (let i = 0; i < shape.spreads.length; i++) {
    const group = groupOf(shape.spreads.at(i));
    let pair = firstPair<Pair>(group.reservers);
    while (pair) {
      const reservation = changetype<Reservation>(changetype<Waiter>(pair.item).reservation);
      if (reservation.keepsOut(waiter, waiter.reservation !== null) && crowdsOut(reservation, group, worker))
        return true;
      pair = pair.next;
    }
  }
  return false;
}

/** Whether a place in any domain of a rule's group is held for another. */
export function isGroupHeldAgainst(waiter: Waiter, rule: SpreadRule): bool {
  let pair = firstPair<Pair>(groupOf(rule).reservers);
  while (pair) {
    const reservation = changetype<Reservation>(changetype<Waiter>(pair.item).reservation);
    if (reservation.keepsOut(waiter, waiter.reservation !== null)) return true;
    pair = pair.next;
  }
  return false;
}
