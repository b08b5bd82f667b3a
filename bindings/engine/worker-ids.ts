import { errorAt, type Field, show } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import { checkName } from "./check.js";

/** Workers' ids. They stay on this side, so that an answer can name a worker without building a string. */
export class WorkerIds {
  /** In the order added. */
  readonly addresses = new Map<string, Address>();
  /** By slot, the number by which the core's answers name a worker. */
  readonly #ids: string[] = [];
  readonly #freeSlots: number[] = [];

  get nextSlot(): number {
    return this.#freeSlots.at(-1) ?? this.#ids.length;
  }

  find(id: string): Address | undefined {
    return this.addresses.get(id);
  }

  require(id: unknown, field: Field): Address {
    const address = this.addresses.get(checkName(id, field));
    if (address === undefined) throw errorAt(field, "unknown-worker", `there is no worker ${show(id)}`);
    return address;
  }

  idAt(slot: number): string {
    return this.#ids[slot] as string;
  }

  /** It takes `nextSlot`. */
  add(id: string, address: Address): void {
    this.#ids[this.#freeSlots.pop() ?? this.#ids.length] = id;
    this.addresses.set(id, address);
  }

  remove(slot: number): void {
    this.addresses.delete(this.idAt(slot));
    this.#ids[slot] = "";
    this.#freeSlots.push(slot);
  }
}
