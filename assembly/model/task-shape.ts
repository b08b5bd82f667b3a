import { scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { Demand } from "./demand";
import { Key } from "./label";
import { isSameText, Name } from "./names";
import { Resource } from "./resource";
import { Clause, INTOLERANT, Selector } from "./selector";

/** A worker's id, as a task names it. It outlasts the worker, and finds the next one of that id. */
@unmanaged
export class WorkerId extends Name {
  /** The address of the worker that has this id now, or 0. */
  worker: usize;
}

@unmanaged
export class Preference {
  weight: f64;
  selector: Selector;
  private padding: u32;
}

@unmanaged
export class SpreadRule {
  group: Name;
  /** Null makes each worker a domain. */
  key: Key | null;
  /** i32.MAX_VALUE where there is no limit. */
  maxSkew: i32;
  maxPerDomain: i32;
  /** A cache for `match/spread.ts`: the most tasks that a domain may hold, and the version that it is true of. */
  limitVersion: u64;
  limit: i32;
  private padding: u32;

  init(group: Name, key: Key | null, maxSkew: i32, maxPerDomain: i32): void {
    this.group = group;
    this.key = key;
    this.maxSkew = maxSkew;
    this.maxPerDomain = maxPerDomain;
    this.limitVersion = 0;
  }
}

/**
 * Everything about a task but its id.
 *
 * A shape that has just been read lies in the scratch space, and has no references. One that must outlast its call
 * is made resident: interned like a name, with its words as its text, and counted. A cache may instead keep a copy of its
 * own, which has no references either.
 */
@unmanaged
export class TaskShape extends Name {
  priority: f64;
  /** How long it is expected to run at most, or NaN. */
  duration: f64;
  /** The version of the index that the notes on its demands and clauses are true of, or 0. */
  indexVersion: u64;
  /** The index's note: the codes that a worker must have in the first few columns. */
  leadingCodes: u64;
  /** The queue's note on a resident shape: evicting only ranks below this makes room for it only on workers logged since. */
  futileBelow: f64;
  futileSince: u64;
  futileAtPool: u32;
  demands: Span<Demand>;
  selector: Selector | null;
  tolerations: Clause;
  /** The only worker to consider. */
  workerId: WorkerId | null;
  preferences: Span<Preference>;
  spreads: Span<SpreadRule>;
  /** The numeric label whose lowest value wins, after the preferences. */
  minimized: Key | null;
  /** Null if the task names none. */
  tenant: Name | null;
  /** Its message or its row, as text, or 0. Tasks whose words are the same are alike in every way. */
  words: usize;
  /** If it was made by `withDemands`: the shape whose words have its rules. */
  origin: TaskShape | null;
  /** In a resident shape or a copy, the block that holds the parts above. */
  block: usize;
  blockBytes: usize;
  /** The index's note, if it `hasOptions`: the address of what narrows the present search further, or 0. */
  narrowing: usize;
  /** If it has a selector, tolerations or a worker: how many bytes into its words those end. */
  rulesEnd: usize;
  /** How many bytes at the end of its words are the queue's fields. */
  queueFieldBytes: u8;
  preempts: bool;
  /** Whether its lease remembers it, so that it can be moved. */
  isMovable: bool;
  /** Whether the bindings have its address cached. */
  isCached: bool;
  /** False only if it is nothing but demands, as most are. One test then stands for those of every other field. */
  hasOptions: bool;
  /** The index's notes: the filters that bear on it, and how to search for it. */
  filters: u8;
  route: u8;

  /** A shape in the scratch space that has these demands. The caller may give it options. @inline */
  static of(demands: Span<Demand>): TaskShape {
    const shape = scratchRecord<TaskShape>();
    shape.references = 0;
    shape.indexVersion = 0;
    shape.hasOptions = true;
    shape.priority = 0;
    shape.duration = NaN;
    shape.preempts = true;
    shape.isMovable = false;
    shape.minimized = null;
    shape.queueFieldBytes = 0;
    shape.demands = demands;
    shape.selector = null;
    shape.tolerations = INTOLERANT;
    shape.workerId = null;
    shape.preferences = Span.empty<Preference>();
    shape.spreads = Span.empty<SpreadRule>();
    shape.tenant = null;
    shape.words = 0;
    shape.origin = null;
    return shape;
  }

  /** A copy in the scratch space, with other demands. @inline */
  withDemands(demands: Span<Demand>): TaskShape {
    const shape = TaskShape.of(demands);
    shape.hasOptions = this.hasOptions;
    shape.priority = this.priority;
    shape.duration = this.duration;
    shape.selector = this.selector;
    shape.tolerations = this.tolerations;
    shape.workerId = this.workerId;
    shape.preferences = this.preferences;
    shape.spreads = this.spreads;
    shape.minimized = this.minimized;
    shape.isMovable = this.isMovable;
    shape.tenant = this.tenant;
    shape.origin = this.origin ? this.origin : this;
    return shape;
  }

  /** The same, off the hot path. */
  copyWith(demands: Span<Demand>): TaskShape {
    return this.withDemands(demands);
  }

  /** @inline */
  leadingCodeAt(column: i32): usize {
    return changetype<usize>(this) + offsetof<TaskShape>("leadingCodes") + <usize>column * sizeof<i16>();
  }

  /** Whether anything ranks its workers ahead of the policy. @inline */
  get isChoosy(): bool {
    return (<usize>this.preferences.length | changetype<usize>(this.minimized)) !== 0;
  }

  get isResident(): bool {
    return this.references > 0;
  }

  demandFor(resource: Resource | null): Demand | null {
    for (let i = 0; i < this.demands.length; i++) {
      if (this.demands.at(i).resource === resource) return this.demands.at(i);
    }
    return null;
  }

  sharesResourceWith(other: TaskShape): bool {
    for (let i = 0; i < this.demands.length; i++) {
      if (other.demandFor(this.demands.at(i).resource)) return true;
    }
    return false;
  }

  sharesGroupWith(other: TaskShape): bool {
    for (let i = 0; i < this.spreads.length; i++) {
      for (let j = 0; j < other.spreads.length; j++) {
        if (this.spreads.at(i).group === other.spreads.at(j).group) return true;
      }
    }
    return false;
  }

  isLike(other: TaskShape): bool {
    return this === other || isSameText(this.words, other.words);
  }
}

/** One task of a call. */
@unmanaged
export class Task {
  shape: TaskShape;
  /** The text of its id, or 0. */
  id: usize;
}

export function shapesOf(tasks: Span<Task>): Slice<TaskShape> {
  const shapes = Slice.inScratch<TaskShape>(tasks.length);
  for (let i = 0; i < tasks.length; i++) shapes.push(tasks.at(i).shape);
  return shapes;
}
