// Putting a run of a group's members on one worker.

import { chooseWorker } from "../match/search";
import { plus } from "../pool/amounts";
import { Demand } from "../pool/demand";
import { Request, SpreadRule } from "../pool/request";
import { Worker } from "../pool/worker";
import { MAX_RESOURCES } from "../protocol";
import { rewindScratch, scratchMark, scratchRecord } from "../support/scratch";
import { Span } from "../support/span";
import { lacksOnlyDevices, nextDeviceChoice } from "./device-choices";
import { admits, heedClaim } from "./ground";
import { Members, SMALL_GROUP } from "./members";
import { trialMark, undoTo } from "./trial";

/** How many choices of devices are tried on one worker. */
const DEVICE_CHOICES = 200_000;

let choicesLeft = 0;
let deviceShortages = 0;

function placeSearchingDevices(worker: Worker, members: Members, position: i32, end: i32): bool {
  if (position === end) return true;
  const member = members.at(position);
  if (!admits(worker, member.request)) {
    deviceShortages += <i32>lacksOnlyDevices(worker, member.request);
    return false;
  }
  const mark = trialMark();
  const shortagesBefore = deviceShortages;
  member.assignFullest(worker);
  do {
    member.take();
    if (placeSearchingDevices(worker, members, position + 1, end)) return true;
    undoTo(mark);
  } while (deviceShortages !== shortagesBefore && --choicesLeft > 0 && nextDeviceChoice(worker, member.grant));
  return false;
}

/** Returns the position of the first that does not fit, or `end`. */
function placeGreedily(worker: Worker, members: Members, start: i32, end: i32): i32 {
  let position = start;
  for (; position < end && admits(worker, members.at(position).request); position++) {
    members.at(position).assign(worker);
    members.at(position).take();
  }
  return position;
}

/** Whether the members from `start` to `end` fit a worker that has been entered. If so, they are left assigned to it, but not taken. */
export function fitTogether(worker: Worker, members: Members, start: i32, end: i32): bool {
  if (<f64>(worker.tasks + end - start) > worker.maxTasks) return false;
  const mark = trialMark();
  const stop = placeGreedily(worker, members, start, end);
  const searches = stop < end && end - start <= SMALL_GROUP && lacksOnlyDevices(worker, members.at(stop).request);
  undoTo(mark);
  choicesLeft = DEVICE_CHOICES;
  const fit = searches ? placeSearchingDevices(worker, members, start, end) : stop === end;
  undoTo(mark);
  return fit;
}

function addDemand(sums: Span<Demand>, demand: Demand): void {
  let position = 0;
  while (position < sums.length && sums.at(position).resource !== demand.resource) position++;
  if (position === sums.length) {
    if (position < MAX_RESOURCES)
      memory.copy(changetype<usize>(sums.append()), changetype<usize>(demand), offsetof<Demand>());
    return;
  }
  // Shares of devices do not add up to a demand. Then the first stands for them all, and the gate does the rest.
  const sum = sums.at(position);
  const resource = demand.resource;
  const bothWhole =
    resource.unitDeviceHolders === resource.deviceHolders &&
    ((sum.amount % resource.unit) | (demand.amount % resource.unit)) === 0;
  if ((sum.devices | demand.devices) === 0 && (resource.deviceHolders === 0 || bothWhole))
    sum.amount = plus(sum.amount, demand.amount);
}

/** A task that every worker which can hold the run would take. */
function combine(members: Members, start: i32, end: i32): Request {
  const combined = scratchRecord<Request>();
  memory.copy(changetype<usize>(combined), changetype<usize>(members.at(start).request), offsetof<Request>());
  combined.demands = Span.inScratch<Demand>(MAX_RESOURCES);
  combined.spreads = Span.empty<SpreadRule>();
  for (let position = start; position < end; position++) {
    const request = members.at(position).request;
    for (let i = 0; i < request.demands.length; i++) addDemand(combined.demands, request.demands.at(i));
    if (!combined.selector) combined.selector = request.selector;
    if (!combined.pin) combined.pin = request.pin;
  }
  return combined;
}

/** What `holdsRun` is asked about. */
let run = changetype<Members>(0);
let runStart = 0;
let runEnd = 0;

function holdsRun(worker: Worker, _combined: Request): bool {
  const mark = trialMark();
  const scratch = scratchMark();
  heedClaim(worker);
  const holds = fitTogether(worker, run, runStart, runEnd);
  undoTo(mark);
  rewindScratch(scratch);
  return holds;
}

/** Whether a worker has room now for all the members. If so, they are left assigned to it. */
export function holdsAll(worker: Worker, members: Members): bool {
  run = members;
  runStart = 0;
  runEnd = members.length;
  return holdsRun(worker, members.at(0).request);
}

/** The policy's choice among the workers that have room now for all the members from `start` to `end`. */
export function chooseHost(members: Members, start: i32, end: i32): Worker | null {
  const mark = scratchMark();
  run = members;
  runStart = start;
  runEnd = end;
  const host = chooseWorker(combine(members, start, end), holdsRun);
  rewindScratch(mark);
  return host;
}

/** The worker with room for the longest run from `start`, if that is two or more. */
export function chooseRoomiestHost(members: Members, start: i32): Worker | null {
  let host: Worker | null = null;
  let fitting = 1;
  let tooMany = members.length - start + 1;
  while (tooMany - fitting > 1) {
    // Doubling first keeps the cost in proportion to the run, and not to the group.
    const length = min(fitting * 2, (fitting + tooMany) >> 1);
    const found = chooseHost(members, start, start + length);
    if (found) {
      host = found;
      fitting = length;
    } else {
      tooMany = length;
    }
  }
  return host;
}
