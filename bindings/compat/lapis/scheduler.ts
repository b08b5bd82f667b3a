import { errorAt, type Field, show } from "../../core/errors.js";
import { checkBoolean } from "../../engine/check.js";
import { checkAmounts, checkString } from "../common/check.js";
import { Numbering } from "../common/numbering.js";
import { type Address, type Amounts, Pool } from "./pool.js";

export type Resources = Record<string, number>;

/** Resources whose names are kept numbered until they are released. */
interface Numbered {
  readonly names: readonly string[];
  readonly amounts: Amounts;
}

interface Drone {
  readonly id: string;
  readonly address: Address;
  readonly resources: Numbered;
}

/** In LAPIS, a drone reports its new levels this many placements after it is given a job. */
const REPORT_DELAY = 3;
/** The number for a name that no drone has. */
const UNKNOWN_NAME = -1;

/** LAPIS's `CondorJobScheduler`. A drone is a worker. */
export class CondorJobScheduler {
  static name = "CondorJobScheduler";
  /** The simulated seconds between cycles. Calling `runCycle` at that pace is up to the caller. */
  readonly interval: number = 60;
  readonly #pool = new Pool();
  readonly #names = new Numbering();
  readonly #drones = new Map<string, Drone>();
  readonly #dronesByAddress = new Map<Address, Drone>();
  /** Front first. */
  readonly #queue = new Map<string, Numbered>();
  readonly #running = new Map<string, { readonly request: Numbered; readonly drone: Drone }>();

  registerDrone(droneId: string, poolResources: Resources): void {
    if (this.#drones.has(checkString(droneId, "droneId"))) {
      throw errorAt("droneId", "duplicate-id", `there is already a drone ${show(droneId)}`);
    }
    const resources = this.#retain(poolResources, "poolResources");
    if (resources.names.length === 0) throw errorAt("poolResources", "invalid-input", "expected at least one");
    const address = this.#pool.calls.register(this.#pool.send(resources.amounts));
    const drone = { id: droneId, address, resources };
    this.#drones.set(droneId, drone);
    this.#dronesByAddress.set(address, drone);
  }

  /** Its jobs run on until `jobFinished`. An unknown id is ignored. */
  unregisterDrone(droneId: string): void {
    const drone = this.#drones.get(checkString(droneId, "droneId"));
    if (!drone) return;
    this.#pool.calls.unregister(drone.address);
    this.#drones.delete(droneId);
    this.#dronesByAddress.delete(drone.address);
    this.#release(drone.resources);
  }

  /** Overwrites those of the drone's levels that `available` names, and clusters it again. */
  updateDrone(droneId: string, available: Resources = {}): void {
    const { address } = this.#require(droneId);
    this.#pool.calls.overwrite(address, this.#sendOnce(available, "available"));
  }

  /** The drone that a job would get now. This changes nothing. */
  scheduleJob(resources: Resources): string | null {
    const address = this.#pool.calls.choose(this.#sendOnce(resources, "resources"));
    return address ? this.#droneAt(address).id : null;
  }

  /** Adds a job to the back of the queue. */
  submitJob(jobId: string, resources: Resources): void {
    if (this.#queue.has(checkString(jobId, "jobId")) || this.#running.has(jobId)) {
      throw errorAt("jobId", "duplicate-id", `there is already a job ${show(jobId)}`);
    }
    const request = this.#retain(resources, "resources");
    this.#pool.makeRoomFor(request.amounts);
    this.#queue.set(jobId, request);
  }

  /** Offers each queued job a drone, front first, and returns the placements in the order made. */
  runCycle(): { job: string; drone: string }[] {
    const { choose, claim, refresh } = this.#pool.calls;
    const placements: { job: string; drone: string }[] = [];
    const yetToReport: Address[] = [];
    for (const [job, request] of this.#queue) {
      const amounts = this.#pool.send(request.amounts);
      const address = choose(amounts);
      if (!address) continue;
      if (yetToReport.length === REPORT_DELAY) refresh(yetToReport.shift() as Address);
      claim(address, amounts);
      yetToReport.push(address);

      const drone = this.#droneAt(address);
      this.#queue.delete(job);
      this.#running.set(job, { request, drone });
      placements.push({ job, drone: drone.id });
    }
    for (const address of yetToReport) refresh(address);
    return placements;
  }

  /** Frees what a running job holds. One that failed joins the back of the queue. */
  jobFinished(jobId: string, successful: boolean): void {
    const job = this.#running.get(checkString(jobId, "jobId"));
    checkBoolean(successful, "successful");
    if (!job) throw errorAt("jobId", "invalid-input", `there is no running job ${show(jobId)}`);
    const { request, drone } = job;
    if (this.#drones.get(drone.id) === drone)
      this.#pool.calls.giveBack(drone.address, this.#pool.send(request.amounts));
    this.#running.delete(jobId);
    if (successful) this.#release(request);
    else this.#queue.set(jobId, request);
  }

  /** Drones with nearly equal levels. Jobs are matched with the first of each cluster alone. */
  droneClusters(): string[][] {
    const { nextHead } = this.#pool.calls;
    const clusters: string[][] = [];
    for (let head = nextHead(0); head; head = nextHead(head)) clusters.push(this.#clusterOf(head));
    return clusters;
  }

  droneList(): string[] {
    return this.droneClusters().flat();
  }

  /** Front first. */
  jobQueue(): string[] {
    return [...this.#queue.keys()];
  }

  availableResources(droneId: string): Resources {
    const { address, resources } = this.#require(droneId);
    const { levelAt } = this.#pool.calls;
    return Object.fromEntries(resources.names.map((name, position) => [name, levelAt(address, position)]));
  }

  #require(droneId: unknown): Drone {
    const drone = this.#drones.get(checkString(droneId, "droneId"));
    if (!drone) throw errorAt("droneId", "unknown-worker", `there is no drone ${show(droneId)}`);
    return drone;
  }

  #droneAt(address: Address): Drone {
    return this.#dronesByAddress.get(address) as Drone;
  }

  #clusterOf(head: Address): string[] {
    const { nextMember } = this.#pool.calls;
    const ids = [this.#droneAt(head).id];
    for (let drone = nextMember(head); drone !== head; drone = nextMember(drone)) ids.push(this.#droneAt(drone).id);
    return ids;
  }

  #retain(resources: unknown, field: Field): Numbered {
    const entries = checkAmounts(resources, field);
    const amounts: number[] = [];
    for (const [name, amount] of entries) amounts.push(this.#names.retain(name), amount);
    return { names: entries.map(([name]) => name), amounts };
  }

  #release({ names }: Numbered): void {
    for (const name of names) this.#names.release(name);
  }

  /** Sends resources that are not kept. */
  #sendOnce(resources: unknown, field: Field): number {
    const amounts: number[] = [];
    for (const [name, amount] of checkAmounts(resources, field))
      amounts.push(this.#names.find(name) ?? UNKNOWN_NAME, amount);
    return this.#pool.send(amounts);
  }
}
