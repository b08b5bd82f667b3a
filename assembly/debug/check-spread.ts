// What is cached about spread groups must agree with the leases and the workers.

import { SpreadGroup } from "../ledger/spread-groups";
import { Census, censusAt, censusCount, LowestCounts, lookAtDomains } from "../match/census";
import { Name, names } from "../model/names";
import { NameKind } from "../protocol";
import { rewindScratch, scratchMark } from "../support/scratch";

function checkCensus(census: Census): void {
  const shape = census.shape;
  if (!shape) return;
  const kept = LowestCounts.ofNone();
  const found = LowestCounts.ofNone();
  census.findLowest(kept);
  lookAtDomains(found, census.group, census.key, shape);
  assert(census.group.isWatched && !census.group.isEmpty);
  assert(kept.first === found.first && kept.second === found.second);
}

export function checkSpread(): void {
  const mark = scratchMark();
  names.each((name: Name): void => {
    if (name.kind === NameKind.SpreadGroup) assert(changetype<SpreadGroup>(name).countsAreTrue());
  });
  for (let i = 0; i < censusCount; i++) checkCensus(censusAt(i));
  rewindScratch(mark);
}
