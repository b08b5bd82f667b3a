import { TaskId } from "../ledger/lease";
import { Waiter } from "../ledger/reservations";
import { Ticket } from "../ledger/stakes";
import { DEFAULT_TENANT } from "../ledger/tenants";
import { scratchText } from "../model/names";
import { TaskShape } from "../model/task-shape";
import { Topology } from "../model/topology";
import { Strategy } from "../protocol";
import { Attempt } from "../search/attempt";
import { prefetch } from "../support/prefetch";
import { Slice } from "../support/slice";
import { Treap, TreapNode } from "../support/treap";

/** What is known about where a line's first could start. No decision depends on it: it only saves tries. */
export enum Readiness {
  /** It may fit anywhere. */
  Untried = 0,
  /** The same, once its quota allows. */
  OverQuota = 1,
  /** It fits none of the workers but those that have been freed since it was tried. */
  Blocked = 2,
  /** It fits none of the freed workers either, and is left out of searches until another is freed. */
  Parked = 3,
}

/** The lowest key above another. None is negative. */
export function keyAfter(key: f64): f64 {
  return reinterpret<f64>(reinterpret<i64>(key) + 1);
}

/** One waiting task, or one gang. Its ticket follows the record, and then the id of each of its tasks. */
@unmanaged
export class Submission extends TreapNode {
  line: Line;

  static bytes(taskCount: i32): usize {
    return offsetof<Submission>() + offsetof<Ticket>() + Slice.bytes<TaskId | null>(taskCount);
  }

  get ticket(): Ticket {
    return changetype<Ticket>(changetype<usize>(this) + offsetof<Submission>());
  }

  /** Each is retained. Only an `AsyncQueue`'s tasks may have none. */
  get ids(): Slice<TaskId | null> {
    return changetype<Slice<TaskId | null>>(changetype<usize>(this.ticket) + offsetof<Ticket>());
  }

  /** Starts to load what taking it from its line will read. */
  prefetchFollower(): void {
    prefetch(changetype<usize>(this.right ? this.right : this.parent));
    prefetch(changetype<usize>(this.ids.at(0)));
  }

  precedes(other: Submission): bool {
    return this.ticket.key < other.ticket.key;
  }
}

/** All that a submission asks for. It is a text, by which a line is found. Its bare shapes follow, then their durations. */
@unmanaged
export class Request {
  priority: f64;
  /** 0, or a number that gives a submission a line to itself. */
  serial: f64;
  tenant: usize;
  strategy: u16;
  preempts: u16;
  /** It is resident. */
  topology: Topology | null;

  /** In the scratch space. The caller sets each task. */
  static of(taskCount: i32, priority: f64, tenant: usize, strategy: Strategy, preempts: bool): Request {
    const request = changetype<Request>(scratchText(Request.bytes(taskCount)));
    // Adding 0 turns -0 into 0.
    request.priority = priority + 0;
    request.serial = 0;
    request.tenant = tenant;
    request.strategy = <u16>(taskCount > 1 ? strategy : Strategy.Pack);
    request.preempts = <u16>preempts;
    request.topology = null;
    request.shapes.length = taskCount;
    return request;
  }

  static bytes(taskCount: i32): usize {
    return offsetof<Request>() + Slice.bytes<TaskShape>(taskCount) + <usize>taskCount * sizeof<f64>();
  }

  get shapes(): Slice<TaskShape> {
    return changetype<Slice<TaskShape>>(changetype<usize>(this) + offsetof<Request>());
  }

  /** NaN if any task has none. */
  get longestDuration(): f64 {
    let longest: f64 = 0;
    for (let i = 0; i < this.shapes.length; i++) longest = max(longest, this.durationOf(i));
    return longest;
  }

  durationOf(member: i32): f64 {
    return load<f64>(this.durationAt(member));
  }

  setTask(member: i32, shape: TaskShape, duration: f64): void {
    this.shapes.set(member, shape);
    store<f64>(this.durationAt(member), duration >= 0 ? duration : NaN);
  }

  copy(): Request {
    const bytes = Request.bytes(this.shapes.length);
    const copy = scratchText(bytes);
    memory.copy(copy, changetype<usize>(this), bytes);
    return changetype<Request>(copy);
  }

  private durationAt(member: i32): usize {
    return changetype<usize>(this.shapes) + Slice.bytes<TaskShape>(this.shapes.length) + <usize>member * sizeof<f64>();
  }
}

/**
 * The submissions that ask for just the same, in order. Only the first can be next, so searches see a line as one
 * waiter, and a million tasks of 150 shapes cost them what 150 would. It is interned like a name, by its request.
 */
@unmanaged
export class Line extends Waiter {
  readiness: u8;
  /** It is left out when the queue asks who is first, since no room can be held for it now. */
  standsAside: bool;
  private submissionsFirstHalf: u64;
  private submissionsSecondHalf: u64;
  /** The addresses of its tenant queue, its first leaf in that one's tree, and its `Vigil` or 0. */
  tenantQueue: usize;
  firstLeaf: usize;
  vigil: usize;
  nextParked: Line | null;
  /** For a blocked gang: the leaf of a kind of member that has too few places, or 0, and how many it lacks at least. */
  bottleneck: usize;
  shortfall: i32;
  /** Whether it is among the watchers of its limits. */
  isWatching: bool;

  get request(): Request {
    return changetype<Request>(this.text);
  }

  get submissions(): Treap<Submission> {
    return changetype<Treap<Submission>>(changetype<usize>(this) + offsetof<Line>("submissionsFirstHalf"));
  }

  get first(): Submission {
    return changetype<Submission>(assert(this.submissions.first));
  }

  get isKnownBlocked(): bool {
    return this.readiness >= <u8>Readiness.Blocked;
  }

  /** An attempt to place its first, which heeds held room. */
  newAttempt(): Attempt {
    const shapes = Slice.inScratch<TaskShape>(this.shapes.length);
    const request = this.request;
    for (let i = 0; i < this.shapes.length; i++) {
      const isRepeat = i > 0 && this.shapes.at(i) === this.shapes.at(i - 1) && !(request.durationOf(i) >= 0);
      const repeats = isRepeat && !(request.durationOf(i - 1) >= 0);
      shapes.push(repeats ? shapes.at(i - 1) : this.dress(this.shapes.at(i), request.durationOf(i)));
    }
    return Attempt.of(shapes, <Strategy>request.strategy, this, request.topology);
  }

  /** Gives a bare shape the queue's fields again. */
  private dress(bare: TaskShape, duration: f64): TaskShape {
    if (this.priority === 0 && this.tenant === DEFAULT_TENANT && !(duration >= 0)) return bare;
    const shape = bare.withDemands(bare.demands);
    shape.hasOptions = true;
    shape.words = bare.words;
    shape.priority = this.priority;
    shape.tenant = this.tenant;
    shape.duration = duration;
    return shape;
  }
}
