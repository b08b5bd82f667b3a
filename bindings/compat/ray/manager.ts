import { errorAt, invalid } from "../../core/errors.js";
import { checkBoolean, checkFields, checkObject, checkWhole } from "../../engine/check.js";
import { Budget, type Claim } from "./budget.js";
import { copyOf, DEFAULT_STRATEGY, fieldsOf, normalise, readLease } from "./request.js";
import { RequestMap } from "./request-map.js";
import type { AcquiredResources, LaunchOptions, ResourceRequest, Resources } from "./types.js";

/** What is known of all the requests and leases that equal one another. */
interface Tally {
  readonly request: AcquiredResources;
  readonly claim: Claim | null;
  registered: number;
  held: number;
  /** The engine's leases: a claim's worth for each one held. */
  readonly leases: number[];
}

function launchOptionsOf({ CPU = 0, GPU = 0, memory = 0, ...resources }: Resources): LaunchOptions {
  return { numCpus: CPU, numGpus: GPU, memory, resources };
}

/** Ray's `FixedResourceManager`: one budget, with no nodes or devices, that is exact to five decimals. */
export class FixedResourceManager {
  static name = "FixedResourceManager";
  readonly #budget: Budget;
  readonly #allowStrictPack: boolean;
  readonly #tallies = new RequestMap<Tally>();

  constructor(totalResources: Resources, options: { allowStrictPack?: boolean } = {}) {
    const { allowStrictPack = false } = checkFields(options, "", ["allowStrictPack"], "options");
    this.#allowStrictPack = checkBoolean(allowStrictPack, "allowStrictPack");
    this.#budget = new Budget(totalResources);
  }

  /** Registers one more copy of a request, even if it can never fit. This reserves nothing. */
  requestResources(request: ResourceRequest): void {
    const normal = normalise(request);
    this.#checkStrategy(normal.strategy);
    const tally = this.#tallies.find(normal) ?? this.#startTally(normal);
    tally.registered++;
  }

  /** Removes one copy of a request. Its leases stay. */
  cancelResourceRequest(request: ResourceRequest): void {
    const tally = this.#tallyOfRequest(request);
    if (!tally?.registered) throw errorAt("request", "invalid-input", "no equal request is registered");
    tally.registered--;
    this.#forgetIfUnused(tally);
  }

  /** Whether `acquireResources` would grant it now. */
  hasResourcesReady(request: ResourceRequest): boolean {
    const tally = this.#tallyOfRequest(request);
    if (!tally || !this.#take(tally)) return false;
    this.#giveBack(tally);
    return true;
  }

  /** Takes all of a registered request, which stays registered. Null means that it is not ready. */
  acquireResources(request: ResourceRequest): AcquiredResources | null {
    const tally = this.#tallyOfRequest(request);
    return tally && this.#take(tally) ? copyOf(tally.request) : null;
  }

  /** Gives back one lease that equals this one. */
  freeResources(lease: AcquiredResources): void {
    const tally = this.#tallyOfLease(lease);
    if (!tally?.held) throw errorAt("lease", "invalid-input", "no equal lease is held");
    this.#giveBack(tally);
    this.#forgetIfUnused(tally);
  }

  /** Forgets every request and lease. */
  clear(): void {
    for (const { leases } of this.#tallies.drain()) this.#budget.giveBack(leases, leases.length);
  }

  /** What is left of each of the budget's names. */
  availableResources(): Resources {
    return this.#budget.available();
  }

  /** A request in normal form, with the CPUs of its first bundle and its totals. */
  describeRequest(request: ResourceRequest): AcquiredResources & { headCpus: number; requiredResources: Resources } {
    const normal = normalise(request);
    const headCpus = normal.headBundleIsEmpty ? 0 : (normal.bundles[0]?.CPU ?? 0);
    return { ...normal, headCpus, requiredResources: this.#budget.sum(normal.bundles) };
  }

  /** Launch options for the first `count` bundles of a lease, its empty head included. It need not be held. */
  annotate(lease: AcquiredResources, count: number): LaunchOptions[] {
    const { bundles, headBundleIsEmpty } = readLease(lease);
    const slots = headBundleIsEmpty ? [{}, ...bundles] : bundles;
    checkWhole(count, "count", headBundleIsEmpty ? 1 : 0);
    if (count > slots.length) throw invalid("count", `at most ${slots.length}, one for each bundle`, count);
    return slots.slice(0, count).map(launchOptionsOf);
  }

  #checkStrategy(strategy: string): void {
    if (strategy === "STRICT_SPREAD") throw invalid("strategy", "one that a pool without nodes can honour", strategy);
    if (strategy === "STRICT_PACK" && !this.#allowStrictPack) {
      throw errorAt("strategy", "invalid-input", '"STRICT_PACK" needs the option allowStrictPack');
    }
  }

  /** Most requests come in normal form, and are found without being copied. */
  #tallyOfRequest(request: unknown): Tally | undefined {
    const { bundles, strategy = DEFAULT_STRATEGY, headBundleIsEmpty = false } = fieldsOf(request);
    return this.#tallies.findByParts(bundles, strategy, headBundleIsEmpty) ?? this.#tallies.find(normalise(request));
  }

  #tallyOfLease(lease: unknown): Tally | undefined {
    const { bundles, strategy, headBundleIsEmpty } = checkObject(lease, "lease");
    return this.#tallies.findByParts(bundles, strategy, headBundleIsEmpty) ?? this.#tallies.find(readLease(lease));
  }

  #startTally(request: AcquiredResources): Tally {
    const tally = { request, claim: this.#budget.prepare(request.bundles), registered: 0, held: 0, leases: [] };
    this.#tallies.add(tally);
    return tally;
  }

  #take(tally: Tally): boolean {
    const isTaken = tally.registered > 0 && tally.claim !== null && this.#budget.take(tally.claim, tally.leases);
    if (isTaken) tally.held++;
    return isTaken;
  }

  #giveBack(tally: Tally): void {
    this.#budget.giveBack(tally.leases, (tally.claim as Claim).length);
    tally.held--;
  }

  #forgetIfUnused(tally: Tally): void {
    if (tally.registered === 0 && tally.held === 0) this.#tallies.delete(tally);
  }
}
