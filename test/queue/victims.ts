// The choice of victims, held against a search of every set of tasks that could have gone.

import assert from "node:assert/strict";
import { number, sum } from "../model/rules.js";
import { idsOf } from "./roster.js";

const MOST_UNITS = 8;

const leasesOf = (victims) => victims.map(({ lease }) => lease).sort((a, b) => a - b);

function subsetsOf([first, ...rest]) {
  return first ? subsetsOf(rest).flatMap((subset) => [subset, [...first, ...subset]]) : [[]];
}

/** Lone tasks, and whole gangs. */
function unitsOf(leases) {
  const firsts = new Set(leases.map(({ gang, lease }) => gang ?? lease));
  return [...firsts].map((first) => leases.filter(({ gang, lease }) => (gang ?? lease) === first));
}

function demandFor(bins) {
  const total = sum([...bins.values()]);
  if (new Set(bins.values()).size > 1) return { devices: bins.size };
  return bins.size > 1 ? { devices: bins.size, size: number(total / BigInt(bins.size)) } : number(total);
}

/** Of a task that the queue did not start, it knows only what that holds. */
function isStranded(roster, { lease, task, worker, holdings }) {
  const resources = Object.fromEntries([...holdings].map(([name, bins]) => [name, demandFor(bins)]));
  return roster.model.fits(roster.origins.has(lease) ? task : { resources }).every((fit) => fit.worker === worker);
}

function costOf(victims, stranded) {
  const topPriority = Math.max(-Number.MAX_VALUE, ...victims.map(({ priority }) => priority));
  const ages = leasesOf(victims).map((lease) => -lease);
  return [topPriority, victims.length, victims.filter((held) => stranded.has(held)).length, ...ages];
}

function isLess(a, b) {
  const index = a.findIndex((value, i) => value !== b[i]);
  return index >= 0 && a[index] < b[index];
}

export function checkMayEvict(prospects, entry, victims) {
  const evictable = prospects.evictableBy(entry);
  for (const held of victims) {
    assert(!held.isEvicted, `lease ${held.lease} was reported twice`);
    assert(evictable.includes(held), `${idsOf(entry)} may not evict lease ${held.lease}`);
    assert(
      prospects.roster.gangOf(held).every((member) => victims.includes(member)),
      "a gang was evicted in part",
    );
  }
  assert(!prospects.fits(entry, prospects.unclaimed(entry)), `${idsOf(entry)} had room without evicting`);
}

/** Returns whether the sets were few enough to search. Held room may rule out a cheaper one, so such workers are left out. */
export function checkCheapest(prospects, entry, victims) {
  const evictable = prospects.evictableBy(entry);
  const leaving = evictable.filter(({ isEvicted }) => isEvicted);
  const staying = evictable.filter(({ isEvicted }) => !isEvicted);
  const units = unitsOf(staying);
  const workers = prospects.unclaimed(entry);
  const choices = units.length <= MOST_UNITS ? subsetsOf(units) : withOneSpared(victims);
  const stranded = new Set(staying.filter((held) => isStranded(prospects.roster, held)));
  const cost = costOf(victims, stranded);
  for (const choice of choices.filter((other) => isLess(costOf(other, stranded), cost))) {
    const isEnough = prospects.fitsWithout([...leaving, ...choice], entry, workers);
    assert(!isEnough, `${idsOf(entry)} evicted [${leasesOf(victims)}], where [${leasesOf(choice)}] would do`);
  }
  return units.length <= MOST_UNITS && workers.length > 0;
}

function withOneSpared(victims) {
  return unitsOf(victims).map((unit) => victims.filter((held) => !unit.includes(held)));
}
