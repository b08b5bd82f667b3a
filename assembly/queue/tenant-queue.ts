// The order of the queue: levels by priority, in each its tenants by share, and in each of those its lines by key.

import { drainedVersion } from "../ledger/drained";
import { poolVersion } from "../ledger/pool-version";
import { lastChangedTenant, Tenant } from "../ledger/tenants";
import { allocateZeroed, free, isGuaranteed, permanent } from "../support/heap";
import { rewindScratch, scratchMark } from "../support/scratch";
import { Slice } from "../support/slice";
import { Tally } from "../support/tally";
import { Treap } from "../support/treap";
import { Line, Readiness } from "./line";
import { Among, firstLeafOf, Leaf, LineTree } from "./line-tree";
import { Flag, keepSummaries, Summarised } from "./summary";

/** A tenant queue's place among its tenant's. It follows that record, and has the classes of its lines that are over quota. */
@unmanaged
export class TenantLink extends Summarised {
  get queue(): TenantQueue {
    return changetype<TenantQueue>(changetype<usize>(this) - offsetof<TenantQueue>());
  }

  precedes(other: TenantLink): bool {
    return this.queue.priority > other.queue.priority;
  }
}

/** By falling priority. */
export function queuesOf(tenant: Tenant): Treap<TenantLink> {
  return changetype<Treap<TenantLink>>(changetype<usize>(tenant) + offsetof<Tenant>("queuesFirstHalf"));
}

/** The lines of one tenant at one priority. */
@unmanaged
export class TenantQueue extends Summarised {
  /** The earliest arrival that it has had, which settles the order of tenants that have not been served. */
  since: f64;
  priority: f64;
  /** No line that holds room has a key above this. */
  heldUpTo: f64;
  /** Past the key of each line that holds room on a worker which has been freed, or 0. */
  claimsFreedBefore: f64;
  tenant: Tenant;
  level: Level;
  submissionCount: i32;
  /** Whether the quota may have room for a line that was over it, here or in the tenant's lower queues. */
  isQuotaEased: bool;
  /** Memory was short, so that its classes are no longer counted, and none is ever taken out. */
  private isUncounted: bool;
  private treeRoot: usize;
  private countsFirstHalf: u64;
  private countsSecondHalf: u32;

  get tree(): LineTree {
    return changetype<LineTree>(changetype<usize>(this) + offsetof<TenantQueue>("treeRoot"));
  }

  get link(): TenantLink {
    return changetype<TenantLink>(changetype<usize>(this) + offsetof<TenantQueue>());
  }

  /** How many of its leaves have each class, apart for those over quota. */
  get classCounts(): Tally {
    return changetype<Tally>(changetype<usize>(this) + offsetof<TenantQueue>("countsFirstHalf"));
  }

  precedes(other: TenantQueue): bool {
    if (this.share !== other.share) return this.share < other.share;
    return this.servedAt !== other.servedAt ? this.servedAt < other.servedAt : this.since < other.since;
  }

  /** Puts a leaf's class in or out of the two summaries: that for searches of room, and its link's. @inline */
  classify(leaf: Leaf, wantsRoom: bool, wantsQuota: bool): void {
    if (leaf.wantsRoom !== wantsRoom) this.countClass(this, leaf.classBit, wantsRoom);
    if (leaf.wantsQuota !== wantsQuota) this.countClass(this.link, leaf.classBit, wantsQuota);
    leaf.wantsRoom = wantsRoom;
    leaf.wantsQuota = wantsQuota;
  }

  /** After a change to its tree or its marks. @inline */
  refresh(): void {
    const flags = this.flags;
    if (flags === this.own.flags) return;
    this.own.flags = flags;
    this.publish();
  }

  get flags(): u32 {
    const tree = this.tree;
    const isEased = this.isQuotaEased || tree.hasAny(Among.Blocked, this.claimsFreedBefore);
    let flags = <u32>tree.hasAny(Among.Blocked) * Flag.Blocked + <u32>isEased * Flag.Eased;
    flags += <u32>tree.hasAny(Among.Untried) * Flag.Untried;
    flags += <u32>tree.hasAny(Among.Contending) * Flag.Contending;
    return flags + <u32>tree.hasAny(Among.Holding) * Flag.Holding;
  }

  private countClass(node: Summarised, bit: i32, isAdded: bool): void {
    const item = <usize>(2 * bit + 1) + <usize>(node !== this);
    this.isUncounted = this.isUncounted || !this.classCounts.tryAdd(item, isAdded ? 1 : -1);
    const count = this.classCounts.countOf(item);
    if (this.isUncounted ? !isAdded : count > <i32>isAdded) return;
    node.own.set(bit, isAdded);
    if (node === this) this.publish();
    else queuesOf(this.tenant).summariseFrom(node);
  }

  private publish(): void {
    this.level.queues.summariseFrom(this);
    this.level.publish();
  }

  takeStanding(): void {
    this.share = this.tenant.dominantShare(this.tenant.terms.weight);
    this.servedAt = this.tenant.servedAt;
  }
}

/** The tenant queues of one priority. They are put in order only when somebody looks. */
@unmanaged
export class Level extends Summarised {
  priority: f64;
  /** The last tenant's `changedAt`, and the version of the pool, that their order is true of. */
  private orderedAt: u64;
  private orderedIn: u32;
  queueCount: i32;
  private queuesFirstHalf: u64;
  private queuesSecondHalf: u64;

  get queues(): Treap<TenantQueue> {
    return changetype<Treap<TenantQueue>>(changetype<usize>(this) + offsetof<Level>("queuesFirstHalf"));
  }

  precedes(other: Level): bool {
    return this.priority > other.priority;
  }

  publish(): void {
    const root = changetype<TenantQueue | null>(this.queues.root);
    if (root && this.own.become(root.total)) levels.summariseFrom(this);
  }

  /** @inline */
  putInOrder(): void {
    if (this.queueCount > 1) this.reorder();
  }

  private reorder(): void {
    const version = poolVersion + drainedVersion;
    if (version !== this.orderedIn || !this.reorderChanged()) this.reorderAll();
    this.orderedIn = version;
    this.orderedAt = changetype<Tenant>(lastChangedTenant).changedAt;
  }

  /** It gives up, and returns false, once more tenants have changed than it has. */
  private reorderChanged(): bool {
    let tenant = lastChangedTenant;
    for (let left = this.queueCount; tenant && tenant.changedAt > this.orderedAt; left--) {
      if (left === 0) return false;
      const queue = findTenantQueue(tenant, this.priority);
      if (queue) this.move(queue);
      tenant = tenant.changedBefore;
    }
    return true;
  }

  private reorderAll(): void {
    const mark = scratchMark();
    const all = Slice.inScratch<TenantQueue>(this.queueCount);
    let queue = this.queues.first;
    while (queue) {
      all.push(queue);
      queue = queue.next<TenantQueue>();
    }
    for (let i = 0; i < all.length; i++) this.move(all.at(i));
    rewindScratch(mark);
  }

  private move(queue: TenantQueue): void {
    const previous = queue.previous<TenantQueue>();
    const next = queue.next<TenantQueue>();
    queue.takeStanding();
    if ((!previous || previous.precedes(queue)) && (!next || queue.precedes(next))) return;
    this.queues.remove(queue);
    this.queues.insert(queue);
  }
}

export const levels = permanent<Treap<Level>>();
keepSummaries<Level>(levels);

export let tenantQueueCount = 0;

const QUEUE_BYTES = offsetof<TenantQueue>() + offsetof<TenantLink>();
/** The most memory that `openTenantQueue` takes. */
export const TENANT_QUEUE_BYTES = QUEUE_BYTES + offsetof<Level>();

export function tenantQueueOf(line: Line): TenantQueue {
  return changetype<TenantQueue>(line.tenantQueue);
}

export function findTenantQueue(tenant: Tenant, priority: f64): TenantQueue | null {
  let link = changetype<TenantLink | null>(queuesOf(tenant).root);
  while (link && link.queue.priority !== priority)
    link = changetype<TenantLink | null>(priority > link.queue.priority ? link.left : link.right);
  return link ? link.queue : null;
}

function openLevel(priority: f64): Level {
  let found = changetype<Level | null>(levels.root);
  while (found && found.priority !== priority)
    found = changetype<Level | null>(priority > found.priority ? found.left : found.right);
  if (found) return found;
  const level = changetype<Level>(allocateZeroed(offsetof<Level>()));
  level.priority = priority;
  keepSummaries<TenantQueue>(level.queues);
  levels.insert(level);
  return level;
}

/** Finds or makes one, for a submission of this arrival. */
export function openTenantQueue(tenant: Tenant, priority: f64, arrival: f64): TenantQueue {
  const found = findTenantQueue(tenant, priority);
  if (found) return found;
  assert(isGuaranteed());
  const queue = changetype<TenantQueue>(allocateZeroed(QUEUE_BYTES));
  queue.priority = priority;
  queue.tenant = tenant;
  queue.since = arrival;
  queue.level = openLevel(priority);
  queue.level.queues.insert(queue);
  queue.level.queueCount++;
  keepSummaries<TenantLink>(queuesOf(tenant));
  queuesOf(tenant).insert(queue.link);
  tenant.retain();
  tenant.noteChanged();
  tenantQueueCount++;
  return queue;
}

export function setSince(queue: TenantQueue, since: f64): void {
  queue.level.queues.remove(queue);
  queue.since = since;
  queue.level.queues.insert(queue);
}

export function markEased(link: TenantLink | null): void {
  if (!link) return;
  link.queue.isQuotaEased = true;
  link.queue.refresh();
}

export function closeIfEmpty(queue: TenantQueue): void {
  if (queue.tree.root) return;
  const level = queue.level;
  if (queue.isQuotaEased) markEased(queue.link.next<TenantLink>());
  level.queues.remove(queue);
  queuesOf(queue.tenant).remove(queue.link);
  queue.classCounts.clear();
  queue.tenant.release();
  free(changetype<usize>(queue), QUEUE_BYTES);
  tenantQueueCount--;
  level.publish();
  if (--level.queueCount > 0) return;
  levels.remove(level);
  free(changetype<usize>(level), offsetof<Level>());
}

/** After any change to a line's key, readiness, standing or reservation. */
export function refreshLine(line: Line): void {
  const queue = tenantQueueOf(line);
  const isOverQuota = line.readiness === <u8>Readiness.OverQuota;
  let leaf = firstLeafOf(line);
  while (leaf) {
    leaf.update();
    queue.classify(leaf, !isOverQuota || line.reservation !== null, isOverQuota);
    leaf = leaf.nextOfLine;
  }
  queue.refresh();
}
