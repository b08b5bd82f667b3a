// What a runner has, and what it holds. This is the last word on room, whatever a dispatcher believes.

import { Engine, type WorkerSpec, type WorkerState } from "taskfit";
import type { Offer } from "../protocol.js";

function isOvercommitted({ free, devices }: WorkerState): boolean {
  return [...Object.values(free), ...Object.values(devices).flat()].some((amount) => amount < 0);
}

export class Room {
  readonly worker: WorkerSpec;
  readonly #engine = new Engine();
  readonly #held = new Map<string, Offer>();

  constructor(worker: WorkerSpec) {
    this.#engine.addWorker(worker);
    this.worker = structuredClone(worker);
  }

  get size(): number {
    return this.#held.size;
  }

  get held(): Offer[] {
    return [...this.#held.values()];
  }

  /** Holds the offer's room, on the offer's devices, unless that is more than there is. */
  tryHold(offer: Offer): boolean {
    const { id } = this.worker;
    this.#engine.adopt({ id: offer.ticket, resources: offer.task.resources }, id, offer.devices);
    const fits = !isOvercommitted(this.#engine.worker(id) as WorkerState);
    if (fits) this.#held.set(offer.ticket, offer);
    else this.#engine.release(offer.ticket);
    return fits;
  }

  /** Returns whether it was held. */
  release(ticket: string): boolean {
    this.#engine.release(ticket);
    return this.#held.delete(ticket);
  }
}
