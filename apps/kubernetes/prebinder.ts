// Keeps decisions, and their room, until they can be bound: until their claims are bound, and any backoff is over.
//
// A gang's members wait as one, so that none is bound while another's volume may yet fail. Nothing here needs undoing
// after a crash: what was written on a claim or a volume leads the next scheduler to the same node.

import type { Cluster } from "../manifests/index.js";
import { fullNameOf } from "../manifests/objects.js";
import type { Progress, VolumeChoice } from "../manifests/volumes/storage.js";
import { type ApiClient, hasStatus, isOutdated, Status } from "./api/client.js";
import { writeVolumeChoice } from "./api/writes.js";
import type { Decision } from "./binder.js";
import { messageOf } from "./log.js";
import type { QueuedPod } from "./scheduling-queue.js";

const MAX_WRITES_IN_FLIGHT = 16;
const CHECK_EVERY_MS = 25;
/** kube-scheduler's `bindTimeoutSeconds`. */
const VOLUME_TIMEOUT_MS = 600_000;

export interface PrebinderHost {
  /** Whether the cluster is known as it is now. */
  isReady(): boolean;
  /** These are to be bound, all of them. */
  bind(decisions: Decision[]): void;
  /** These will not be bound as decided. */
  undo(pods: QueuedPod[]): void;
  /** Called before the pod's decision is undone. */
  noteFailure(queued: QueuedPod, message: string): void;
}

/** One pod, or the members of a gang. */
interface Unit {
  readonly key: string;
  readonly members: { decision: Decision; choices: VolumeChoice[] }[];
  readonly deadline: number;
}

interface Write {
  unit: Unit;
  queued: QueuedPod;
  choice: VolumeChoice;
}

function isDue({ queued }: Decision): boolean {
  return queued.history.notBefore <= performance.now();
}

export class Prebinder {
  readonly #units = new Map<string, Unit>();
  readonly #unitByUid = new Map<string, Unit>();
  readonly #unwritten: Write[] = [];
  #writesInFlight = 0;
  #timer: NodeJS.Timeout | undefined;
  readonly #client: ApiClient;
  readonly #cluster: Cluster;
  readonly #host: PrebinderHost;

  constructor(client: ApiClient, cluster: Cluster, host: PrebinderHost) {
    this.#client = client;
    this.#cluster = cluster;
    this.#host = host;
  }

  /** Returns false, and keeps nothing, if they can be bound at once. They join any that wait under the same key. */
  keep(key: string, decisions: Decision[]): boolean {
    const isReady = (decision: Decision): boolean => this.#choicesOf(decision).length === 0 && isDue(decision);
    if (!this.#units.has(key) && decisions.every(isReady)) return false;
    const unit = this.#units.get(key) ?? { key, members: [], deadline: performance.now() + VOLUME_TIMEOUT_MS };
    this.#units.set(key, unit);
    for (const decision of decisions) {
      const choices = this.#choicesOf(decision);
      unit.members.push({ decision, choices });
      this.#unitByUid.set(decision.queued.uid, unit);
      for (const choice of choices) this.#unwritten.push({ unit, queued: decision.queued, choice });
    }
    this.#timer ??= setInterval(() => this.#checkAll(), CHECK_EVERY_MS).unref();
    return true;
  }

  /** Undoes the pod's decision, and its gang's, if it waits here. */
  abandon(uid: string): boolean {
    const unit = this.#unitByUid.get(uid);
    if (unit) this.#undo(unit);
    return unit !== undefined;
  }

  abandonGang(key: string): void {
    const unit = this.#units.get(key);
    if (unit) this.#undo(unit);
  }

  abandonNode(node: string): void {
    for (const { id } of [...this.#cluster.heldOn(node)]) this.abandon(id);
  }

  /** Starts the writes that wait. */
  send(): void {
    while (this.#writesInFlight < MAX_WRITES_IN_FLIGHT && this.#host.isReady() && this.#client.throttledMs === 0) {
      const write = this.#unwritten.shift();
      if (!write) return;
      if (this.#isKept(write.unit)) void this.#write(write);
    }
  }

  #choicesOf({ queued }: Decision): VolumeChoice[] {
    return this.#cluster.held(queued.uid)?.choices ?? [];
  }

  #isKept(unit: Unit): boolean {
    return this.#units.get(unit.key) === unit;
  }

  async #write(write: Write): Promise<void> {
    const { unit, queued, choice } = write;
    this.#writesInFlight++;
    try {
      await writeVolumeChoice(this.#client, choice);
    } catch (error) {
      // After a conflict, the watch brings the newer version, which settles the matter.
      if (hasStatus(error, Status.TooManyRequests)) this.#unwritten.push(write);
      else if (!isOutdated(error) && this.#isKept(unit))
        this.#fail(unit, queued, `the claim ${fullNameOf(choice.claim)} cannot be bound: ${messageOf(error)}`);
    }
    this.#writesInFlight--;
    this.send();
  }

  #checkAll(): void {
    if (this.#units.size === 0) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
    this.send();
    if (!this.#host.isReady()) return;
    for (const unit of this.#units.values()) this.#check(unit);
  }

  #check(unit: Unit): void {
    const claims = unit.members.flatMap(({ decision: { queued }, choices }) =>
      choices.map((choice) => ({ queued, progress: this.#progressOf(choice, unit) })),
    );
    for (const { queued, progress } of claims) {
      if (typeof progress === "string") continue;
      this.#fail(unit, queued, progress.failure);
      return;
    }
    const areBound = claims.every(({ progress }) => progress === "bound");
    if (areBound && unit.members.every(({ decision }) => isDue(decision))) this.#complete(unit);
  }

  #progressOf(choice: VolumeChoice, { deadline }: Unit): Progress {
    const progress = this.#cluster.known.storage ? this.#cluster.storage.progressOf(choice) : "pending";
    if (progress !== "pending" || performance.now() < deadline) return progress;
    return { failure: `the claim ${fullNameOf(choice.claim)} was not bound in ${VOLUME_TIMEOUT_MS / 1000} s` };
  }

  /** The node may have changed in the meantime, and a new volume may not be where it was asked for. */
  #stillFits(decision: Decision): boolean {
    const { queued, node } = decision;
    this.#cluster.release(queued.uid);
    const fits = this.#cluster.reserve(queued, { node, strength: "only" }) !== undefined;
    return fits && this.#choicesOf(decision).length === 0;
  }

  #complete(unit: Unit): void {
    const decisions = unit.members.map(({ decision }) => decision);
    this.#remove(unit);
    if (decisions.every((decision) => this.#stillFits(decision))) this.#host.bind(decisions);
    else this.#host.undo(decisions.map(({ queued }) => queued));
  }

  #fail(unit: Unit, queued: QueuedPod, failure: string): void {
    this.#host.noteFailure(queued, `Binding the pod's volumes failed: ${failure}`);
    this.#undo(unit);
  }

  #undo(unit: Unit): void {
    this.#remove(unit);
    this.#host.undo(unit.members.map(({ decision }) => decision.queued));
  }

  #remove(unit: Unit): void {
    this.#units.delete(unit.key);
    for (const { decision } of unit.members) this.#unitByUid.delete(decision.queued.uid);
  }
}
