// A search for victims takes it that evicting more never hurts. Under a limit on skew it can: a victim in another domain
// leaves that one emptier. So the search is made again for each domain, with the group's tasks in the others spared.

import { Lease } from "../../ledger/lease";
import { domainOf } from "../../ledger/spread-groups";
import { rankOf } from "../../ledger/stakes";
import { Worker } from "../../ledger/worker";
import { limitsSkew } from "../../match/spread";
import { SpreadRule } from "../../model/task-shape";
import { Slice } from "../../support/slice";
import { Members } from "../members";

function isInGroupOf(lease: Lease, rule: SpreadRule): bool {
  for (let i = 0; i < <i32>lease.details.groupCount; i++) {
    if (changetype<usize>(lease.details.membership(i).group) === changetype<usize>(rule.group)) return true;
  }
  return false;
}

/** Whether one of the members' limits on skew tells a lease's worker from a host. With `mustCount`, it counts the lease too. */
function isApart(lease: Lease, host: Worker, members: Members, mustCount: bool): bool {
  for (let m = 0; m < members.length; m++) {
    if (m > 0 && members.at(m).kind === members.at(m - 1).kind) continue;
    const rules = members.at(m).shape.spreads;
    for (let r = 0; r < rules.length; r++) {
      const rule = rules.at(r);
      const isElsewhere = limitsSkew(rule) && domainOf(lease.worker, rule.key) !== domainOf(host, rule.key);
      if (isElsewhere && (!mustCount || isInGroupOf(lease, rule))) return true;
    }
  }
  return false;
}

/** The workers of the leases below a rank: one for each domain, up to a limit. */
export function oneWorkerPerDomain(leases: Slice<Lease>, below: f64, members: Members, limit: i32): Slice<Worker> {
  const hosts = Slice.inScratch<Worker>(limit);
  for (let i = 0; i < leases.length && hosts.length < limit; i++) {
    let isNew = rankOf(leases.at(i)) < below;
    for (let h = 0; h < hosts.length && isNew; h++) isNew = isApart(leases.at(i), hosts.at(h), members, false);
    if (isNew) hosts.push(leases.at(i).worker);
  }
  return hosts;
}

/** The leases whose going cannot make the members' skew on a host worse. */
export function harmlessTo(host: Worker, leases: Slice<Lease>, members: Members): Slice<Lease> {
  const harmless = Slice.inScratch<Lease>(leases.length);
  for (let i = 0; i < leases.length; i++) {
    if (!isApart(leases.at(i), host, members, true)) harmless.push(leases.at(i));
  }
  return harmless;
}
