// What is cached about spread groups must agree with the leases and the workers.

import { SpreadGroup } from "../ledger/spread-groups";
import { Histogram, histogramAt, histogramCount, LowestCounts, lookAtDomains } from "../match/lowest-counts";
import { Name, names } from "../model/names";
import { NameKind } from "../protocol";
import { rewindScratch, scratchMark } from "../support/scratch";

function checkHistogram(histogram: Histogram): void {
  const shape = histogram.shape;
  if (!shape) return;
  const kept = LowestCounts.ofNone();
  const found = LowestCounts.ofNone();
  histogram.findLowest(kept);
  lookAtDomains(found, histogram.group, histogram.key, shape);
  assert(histogram.group.isWatched && !histogram.group.isEmpty);
  assert(kept.first === found.first && kept.second === found.second);
}

export function checkSpread(): void {
  const mark = scratchMark();
  names.each((name: Name): void => {
    if (name.kind === NameKind.SpreadGroup) assert(changetype<SpreadGroup>(name).countsAreTrue());
  });
  for (let i = 0; i < histogramCount; i++) checkHistogram(histogramAt(i));
  rewindScratch(mark);
}
