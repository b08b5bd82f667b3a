// No name may have fewer references than the pool has uses of it. Too many show as names that outlast the pool.

import { newestLease } from "../pool/lease";
import { Name, names, pinned } from "../pool/names";
import { Worker } from "../pool/worker";
import { workers } from "../pool/workers";

export function nameCount(): i32 {
  return names.size;
}

function tally(name: Name | null): void {
  if (name) name.mark++;
}

function tallyWorker(worker: Worker): void {
  for (let i = 0; i < worker.stockCount; i++) tally(worker.stockAt(i).resource);
  for (let i = 0; i < worker.tagCount; i++) tally(worker.tagAt(i).label);
  let lease = newestLease(worker);
  while (lease) {
    const terms = lease.terms;
    tally(lease.id);
    if (terms) tally(terms.tenant);
    for (let i = 0; terms && i < terms.groupCount; i++) tally(terms.membership(i).group);
    lease = lease.older;
  }
}

export function checkReferences(): void {
  names.each((name: Name): void => {
    name.mark = 0;
  });
  names.each((name: Name): void => tally(name.scope));
  for (let i = 0; i < pinned.length; i++) tally(pinned.at(i));
  for (let i = 0; i < workers.length; i++) tallyWorker(workers.at(i));
  names.each((name: Name): void => {
    assert(name.references >= <u32>max(name.mark, 1));
  });
}
