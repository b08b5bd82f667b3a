// Choosing victims among a few leases, wherever they run. A selection takes it that evicting more never hurts. Under a
// limit on skew it can: a victim in another domain leaves that one emptier. So there is one more selection for each
// domain, in which the group's tasks in the other domains stay.

import { Lease } from "../../ledger/lease";
import { domainOf } from "../../ledger/spread-groups";
import { Worker } from "../../ledger/worker";
import { limitsSkew } from "../../match/spread";
import { SpreadRule } from "../../model/task-shape";
import { Slice } from "../../support/slice";
import { Attempt } from "../attempt";
import { Members } from "../members";
import { Choice, cheaper } from "./choice";
import { selectVictims } from "./selection";

/** One bit for each of the leases. */
type LeaseSet = u32;

/** With no more leases than this to choose from, a small group's search is over all of them at once. */
export const FEW_LEASES = 32;

function countsElsewhere(lease: Lease, rule: SpreadRule, host: Worker): bool {
  if (!limitsSkew(rule) || domainOf(lease.worker, rule.key) === domainOf(host, rule.key)) return false;
  for (let i = 0; i < <i32>lease.details.groupCount; i++) {
    if (changetype<usize>(lease.details.membership(i).group) === changetype<usize>(rule.group)) return true;
  }
  return false;
}

/** Whether a lease's going could make the members' skew on a host worse. */
function balances(lease: Lease, members: Members, host: Worker): bool {
  for (let m = 0; m < members.length; m++) {
    const rules = members.at(m).shape.spreads;
    for (let r = 0; r < rules.length; r++) {
      if (countsElsewhere(lease, rules.at(r), host)) return true;
    }
  }
  return false;
}

function balancing(leases: Slice<Lease>, members: Members, host: Worker): LeaseSet {
  let set: LeaseSet = 0;
  for (let i = 0; i < leases.length; i++) set |= (<LeaseSet>balances(leases.at(i), members, host)) << i;
  return set;
}

function without(leases: Slice<Lease>, spared: LeaseSet): Slice<Lease> {
  const rest = Slice.inScratch<Lease>(leases.length);
  for (let i = 0; i < leases.length; i++) {
    if (((spared >> i) & 1) === 0) rest.push(leases.at(i));
  }
  return rest;
}

function includes(sets: Slice<LeaseSet>, set: LeaseSet): bool {
  for (let i = 0; i < sets.length; i++) {
    if (sets.at(i) === set) return true;
  }
  return false;
}

export function chooseAmongFew(attempt: Attempt, leases: Slice<Lease>): Choice | null {
  const ways = Slice.inScratch<LeaseSet>(leases.length + 1);
  ways.push(0);
  for (let i = 0; i < leases.length && attempt.members.hasSpreadRules; i++) {
    const spared = balancing(leases, attempt.members, leases.at(i).worker);
    if (!includes(ways, spared)) ways.push(spared);
  }
  let best: Choice | null = null;
  for (let i = 0; i < ways.length; i++) best = cheaper(best, selectVictims(attempt, null, without(leases, ways.at(i))));
  return best;
}
