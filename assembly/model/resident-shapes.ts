// Shapes that outlast their call. Prepared tasks, waiting tasks and leases that are alike share one.

import { NameKind } from "../protocol";
import { allocate, ensureBlocks, free, permanent, trySpare } from "../support/heap";
import { List } from "../support/list";
import { alignedSize, zeroedRecord } from "../support/scratch";
import { Span } from "../support/span";
import { toNumber } from "./amounts";
import { Demand } from "./demand";
import { byteCount, createName, findName, Name, nameSize, onForget, scratchText } from "./names";
import { Clause, eachClause, INTOLERANT, Selector, Term } from "./selector";
import { Preference, SpreadRule, TaskShape } from "./task-shape";

/** Copies the parts of a shape into one block, or where there is no block yet, only measures them. */
@unmanaged
class Copier {
  block: usize;
  bytes: usize;

  /** While it only measures, this returns the original. */
  copy<T>(part: T, bytes: usize): T {
    const copy = this.block + this.bytes;
    this.bytes += alignedSize(bytes);
    if (!this.block) return part;
    memory.copy(copy, changetype<usize>(part), bytes);
    return changetype<T>(copy);
  }

  copySpan<T>(span: Span<T>): Span<T> {
    return span.length === 0 ? Span.empty<T>() : this.copy<Span<T>>(span, span.bytes);
  }

  copyList(clause: Clause): Clause {
    clause.labels = this.copy<usize>(clause.labels, clause.listBytes);
    return clause;
  }

  copySelector(original: Selector): Selector {
    const selector = this.copySpan<Term>(original);
    for (let t = 0; t < selector.length; t++) {
      const clauses = this.copySpan<Clause>(selector.at(t).clauses);
      selector.at(t).clauses = clauses;
      for (let c = 0; c < clauses.length; c++) this.copyList(clauses.at(c));
    }
    return selector;
  }

  copyWords(shape: TaskShape): usize {
    if (!shape.words) return 0;
    return this.copy<usize>(shape.words - sizeof<u64>(), sizeof<u64>() + byteCount(shape.words)) + sizeof<u64>();
  }

  copyShape(from: TaskShape, to: TaskShape): void {
    const selector = from.selector;
    const tolerations = from.tolerations;
    to.hasOptions = from.hasOptions;
    to.priority = from.priority;
    to.duration = from.duration;
    to.preempts = from.preempts;
    to.queueFieldBytes = from.queueFieldBytes;
    to.rulesEnd = from.rulesEnd;
    to.workerId = from.workerId;
    to.tenant = from.tenant;
    to.minimized = from.minimized;
    to.isMovable = from.isMovable;
    to.demands = this.copySpan<Demand>(from.demands);
    to.spreads = this.copySpan<SpreadRule>(from.spreads);
    to.selector = selector ? this.copySelector(selector) : null;
    to.tolerations =
      tolerations === INTOLERANT ? INTOLERANT : this.copyList(this.copy<Clause>(tolerations, offsetof<Clause>()));
    to.preferences = this.copySpan<Preference>(from.preferences);
    for (let i = 0; i < to.preferences.length; i++) {
      to.preferences.at(i).selector = this.copySelector(to.preferences.at(i).selector);
    }
  }
}

export function countName(name: Name | null, change: i32): void {
  if (name) name.count(change);
}

function countSelector(selector: Selector | null, change: i32): void {
  if (!selector) return;
  if (change > 0) eachClause(selector, (clause: Clause): void => clause.countReferences(1));
  else eachClause(selector, (clause: Clause): void => clause.countReferences(-1));
}

/** Adds 1 or -1 to the references of every name in a shape. */
function countReferences(shape: TaskShape, change: i32): void {
  for (let i = 0; i < shape.demands.length; i++) shape.demands.at(i).resource.count(change);
  for (let i = 0; i < shape.preferences.length; i++) countSelector(shape.preferences.at(i).selector, change);
  for (let i = 0; i < shape.spreads.length; i++) {
    countName(shape.spreads.at(i).group, change);
    countName(shape.spreads.at(i).key, change);
  }
  countSelector(shape.selector, change);
  shape.tolerations.countReferences(change);
  countName(shape.workerId, change);
  countName(shape.tenant, change);
  countName(shape.minimized, change);
}

function createResident(shape: TaskShape): TaskShape {
  const copier = zeroedRecord<Copier>();
  copier.copyShape(shape, shape);
  const bytes = copier.bytes;
  ensureBlocks(nameSize<TaskShape>(shape.words), bytes, 0);

  const resident = createName<TaskShape>(NameKind.Shape, null, shape.words);
  resident.words = resident.text;
  resident.block = allocate(bytes);
  resident.blockBytes = bytes;
  copier.block = resident.block;
  copier.bytes = 0;
  copier.copyShape(shape, resident);
  countReferences(resident, 1);
  return resident;
}

/** The resident shape that is like this one, with one more reference. */
export function retainShape(shape: TaskShape): TaskShape {
  const found = shape.isResident ? shape : changetype<TaskShape | null>(findName(NameKind.Shape, null, shape.words));
  if (!found) return createResident(shape);
  found.retain();
  return found;
}

/** The same without the queue's fields, so that waiting tasks share it whatever their tenants, priorities and durations. */
export function retainBareShape(shape: TaskShape): TaskShape {
  if (shape.queueFieldBytes === 0) return retainShape(shape);
  const bare = shape.copyWith(shape.demands);
  const bytes = byteCount(shape.words) - shape.queueFieldBytes;
  bare.words = scratchText(bytes);
  memory.copy(bare.words, shape.words, bytes);
  bare.rulesEnd = shape.rulesEnd;
  bare.priority = 0;
  bare.duration = NaN;
  bare.tenant = null;
  bare.hasOptions = bytes > demandBytes(shape);
  return retainShape(bare);
}

/** The same for a shape that may have been given other demands, and so has no message of its own. */
export function retainRespelled(shape: TaskShape): TaskShape {
  const origin = shape.origin;
  if (!origin) return retainBareShape(shape);
  if (origin.demands === shape.demands) return retainBareShape(origin);
  const start = demandBytes(shape);
  const originStart = demandBytes(origin);
  const fieldBytes = byteCount(origin.words) - originStart;
  const spelled = origin.copyWith(shape.demands);
  spelled.words = scratchText(start + fieldBytes);
  spelled.rulesEnd = origin.rulesEnd + start - originStart;
  spelled.queueFieldBytes = origin.queueFieldBytes;
  spellDemands(spelled.words, shape.demands);
  memory.copy(spelled.words + start, origin.words + originStart, fieldBytes);
  return retainBareShape(spelled);
}

function spellDemands(words: usize, demands: Span<Demand>): void {
  let word = words;
  store<f64>(word, demands.length);
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    store<f64>(word, <f64>changetype<usize>(demand.resource), sizeof<f64>());
    word += 2 * sizeof<f64>();
    store<f64>(word, <f64>-demand.devices);
    if (demand.devices > 0) word += sizeof<f64>();
    store<f64>(word, toNumber(demand.amount, demand.resource.unit));
  }
}

/** How many bytes at the start of a shape's words are its demands. */
export function demandBytes(shape: TaskShape): usize {
  let words: usize = 1;
  for (let i = 0; i < shape.demands.length; i++) words += shape.demands.at(i).devices > 0 ? 3 : 2;
  return words * sizeof<f64>();
}

onForget(NameKind.Shape, (name: Name): void => {
  const shape = changetype<TaskShape>(name);
  countReferences(shape, -1);
  free(shape.block, shape.blockBytes);
});

/** A copy for a cache to keep, which is not interned. Null if memory is short. */
export function tryCopyShape(shape: TaskShape): TaskShape | null {
  const copier = zeroedRecord<Copier>();
  const recordBytes = alignedSize(offsetof<TaskShape>());
  copier.copyShape(shape, shape);
  copier.copyWords(shape);
  const copy = changetype<TaskShape | null>(trySpare(recordBytes + copier.bytes));
  if (!copy) return null;
  copy.blockBytes = recordBytes + copier.bytes;
  copier.block = changetype<usize>(copy);
  copier.bytes = recordBytes;
  copier.copyShape(shape, copy);
  copy.words = copier.copyWords(shape);
  copy.origin = shape.origin;
  copy.references = 0;
  copy.indexVersion = 0;
  countReferences(copy, 1);
  return copy;
}

export function freeShapeCopy(copy: TaskShape): void {
  countReferences(copy, -1);
  free(changetype<usize>(copy), copy.blockBytes);
}

/** The shapes of prepared tasks, whose addresses the bindings have cached. Each is retained. */
export const cachedShapes = permanent<List<TaskShape>>();

/** Of all the cached shapes. */
export let cachedShapeBytes: f64 = 0;

/** Returns a resident shape whose address stays valid until `releaseCachedShapes`. */
export function cacheShape(shape: TaskShape): TaskShape {
  cachedShapes.makeRoom(1);
  const resident = retainShape(shape);
  if (resident.isCached) {
    resident.release();
    return resident;
  }
  resident.isCached = true;
  cachedShapes.push(resident);
  cachedShapeBytes += <f64>(nameSize<TaskShape>(resident.words) + resident.blockBytes);
  return resident;
}

export function releaseCachedShapes(): void {
  cachedShapeBytes = 0;
  while (cachedShapes.length > 0) {
    const shape = cachedShapes.pop();
    shape.isCached = false;
    shape.release();
  }
}
