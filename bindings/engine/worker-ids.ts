import { errorAt, type Field, show } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import { checkName } from "./check.js";

/** The present workers' ids, as a list that never changes. */
export interface WorkerList {
  readonly ids: readonly string[];
  /** By slot, each worker's position in the list. Without it, the slots are the positions. */
  readonly positions?: Int32Array;
}

/** Workers' ids. They stay on this side, so that an answer can name a worker without building a string. */
export class WorkerIds {
  /** In the order added. */
  readonly addresses = new Map<string, Address>();
  /** By slot, the number by which the core's answers name a worker. */
  readonly #ids: string[] = [];
  readonly #freeSlots: number[] = [];
  #list: WorkerList | undefined;

  get nextSlot(): number {
    return this.#freeSlots.at(-1) ?? this.#ids.length;
  }

  /** It is made again only after a worker has come or gone. */
  get list(): WorkerList {
    this.#list ??= this.#makeList();
    return this.#list;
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
    this.#list = undefined;
  }

  remove(slot: number): void {
    this.addresses.delete(this.idAt(slot));
    this.#ids[slot] = "";
    this.#freeSlots.push(slot);
    this.#list = undefined;
  }

  #makeList(): WorkerList {
    const ids = Object.freeze(this.#ids.filter((id) => id !== ""));
    if (this.#freeSlots.length === 0) return { ids };
    let position = 0;
    return { ids, positions: Int32Array.from(this.#ids, (id) => (id === "" ? -1 : position++)) };
  }
}
