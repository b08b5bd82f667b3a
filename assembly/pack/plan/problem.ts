// What a plan is asked. A core instance makes one plan and is then thrown away, so nothing here is ever reset.

import { Demand } from "../../pool/demand";
import { grantRegardless, Portion } from "../../pool/grant";
import { Request } from "../../pool/request";
import { Worker } from "../../pool/worker";
import { allocateZeroed, permanent } from "../../support/heap";
import { List } from "../../support/list";
import { Span } from "../../support/span";
import { benchTakes } from "./bench";
import { assignLanes, Lanes, laneBytes, writeNeed, writeRoom } from "./lanes";

/** What a free type seems to cost, so that no more of them are advised than are needed. */
const LEAST_RELATIVE_COST = 1e-9;

@unmanaged
export class WorkerType {
  cost: f64;
  /** As a part of the dearest type's cost, and never 0. The searches go by this. */
  relativeCost: f64;
  /** The relative cost, raised if more of the type are wanted than there are. */
  price: f64;
  /** The one worker of this type in the ledger, with the overhead taken. Its slot is the type's index. */
  worker: Worker;
  /** No more than there are tasks. */
  max: i32;
  /** How many more may be bought. */
  spare: i32;
  room: Lanes;
  /** Those that it can take. */
  shapes: List<Shape>;
  /** For `prices.ts`. */
  limits: usize;
}

/** Tasks that are alike in every way. Its lanes follow the record, then a byte for each type that says whether it fits. */
@unmanaged
export class Shape {
  /** What one task is worth, in the unit of relative costs. */
  value: f64;
  request: Request;
  /** Their indices in the caller's list. */
  tasks: List<usize>;
  /** How many of them have no worker. */
  left: i32;
  /** How many of those are on the worker that is being tried. */
  onTrial: i32;
  /** The most that its spread rules let one worker have. */
  mostOnWorker: i32;
  /** The type that it is cheapest on, or null if it fits none. */
  favourite: WorkerType | null;
  /** Lower ranks choose their workers first. */
  rank: i32;

  get placed(): i32 {
    return this.tasks.length - this.left;
  }

  get need(): Lanes {
    return changetype<usize>(this) + offsetof<Shape>();
  }

  fits(type: WorkerType): bool {
    return load<bool>(this.need + laneBytes + type.worker.slot);
  }

  /** Whether its place depends on the order of all the workers, so that it must stay where it is first put. */
  get isFixed(): bool {
    return limitsDomains && this.request.spreads.length > 0;
  }
}

export const types = permanent<List<WorkerType>>();
export const shapes = permanent<List<Shape>>();
/** The shape of each task. */
export const tasks = permanent<List<Shape>>();
export let dearestCost: f64 = f64.MIN_NORMAL_VALUE;
/** Whether some type has a `max` that matters. */
export let mayRunOut = false;
/** Whether some spread rule limits a domain that is wider than one worker. */
let limitsDomains = false;

/** The overhead is taken as an adopted task's resources are, but never leaves a debt, and is not a task. */
function takeOverhead(worker: Worker, overhead: Span<Demand>): void {
  for (let i = 0; i < overhead.length; i++) {
    const demand = overhead.at(i);
    const stock = worker.stockOf(demand.resource);
    demand.amount = stock ? min(demand.amount, stock.capacity) : 0;
  }
  const grant = grantRegardless(worker, overhead, Span.empty<Portion>(), false);
  for (let i = 0; i < grant.length; i++) {
    const portion = grant.at(i);
    if (portion.amount) worker.heldStock(portion.resource).take(portion.amount, portion.devices);
  }
}

export function addType(worker: Worker, cost: f64, most: i32, overhead: Span<Demand>): void {
  const type = permanent<WorkerType>();
  type.worker = worker;
  type.cost = cost;
  type.max = most;
  type.spare = most;
  type.shapes = permanent<List<Shape>>();
  // A type that cannot be bought takes no task, and its domains do not count towards skew.
  if (most === 0) worker.draining = true;
  takeOverhead(worker, overhead);
  dearestCost = max(dearestCost, cost);
  types.push(type);
}

/** A plan's workers are filled one after another, so the emptiest has nothing, and a skew between them is a limit on each. */
function settleSpread(shape: Shape): void {
  const rules = shape.request.spreads;
  shape.mostOnWorker = i32.MAX_VALUE;
  for (let i = 0; i < rules.length; i++) {
    const rule = rules.at(i);
    const limit = min(rule.maxSkew, rule.maxPerDomain);
    shape.mostOnWorker = min(shape.mostOnWorker, rule.maxPerDomain);
    if (!rule.key) rule.maxPerDomain = limit;
    else if (limit < i32.MAX_VALUE) limitsDomains = true;
  }
}

function createShape(request: Request): Shape {
  const shape = changetype<Shape>(allocateZeroed(offsetof<Shape>() + laneBytes + types.length));
  shape.request = request;
  shape.tasks = permanent<List<usize>>();
  writeNeed(shape.need, request.demands);
  settleSpread(shape);
  for (let i = 0; i < types.length; i++) {
    const type = types.at(i);
    if (!benchTakes(type.worker, request)) continue;
    store<bool>(shape.need + laneBytes + i, true);
    type.shapes.push(shape);
  }
  shapes.push(shape);
  return shape;
}

function hashOf(request: Request): u32 {
  let hash: u32 = 0;
  for (let at: usize = 0; at < request.wordBytes; at += sizeof<u32>()) {
    hash = rotl((hash ^ load<u32>(request.words + at)) * 0x9e37_79b1, 15);
  }
  return hash;
}

/** `table` has more places than there are tasks. */
function shapeOf(request: Request, table: usize, places: u32): Shape {
  let place = hashOf(request);
  while (true) {
    const entry = table + (place++ % places) * sizeof<usize>();
    if (!load<usize>(entry)) store<Shape>(entry, createShape(request));
    if (load<Shape>(entry).request.isLike(request)) return load<Shape>(entry);
  }
}

/** Call once, after the last type has been added. */
export function setTasks(requests: Span<Request>): void {
  const places = requests.length * 2;
  const table = allocateZeroed(places * sizeof<usize>());
  for (let i = 0; i < requests.length; i++) assignLanes(requests.at(i).demands);
  for (let i = 0; i < types.length; i++) {
    const type = types.at(i);
    type.relativeCost = max(type.cost / dearestCost, LEAST_RELATIVE_COST);
    if (type.max < requests.length) mayRunOut = true;
    type.room = allocateZeroed(laneBytes);
    writeRoom(type.room, type.worker);
  }
  for (let i = 0; i < requests.length; i++) {
    const shape = shapeOf(requests.at(i), table, places);
    shape.tasks.push(i);
    tasks.push(shape);
  }
}
