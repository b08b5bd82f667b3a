// The one place that knows the LAPIS wasm module.

import { instantiateSync } from "@assemblyscript/loader";
import { packed } from "#lapis-binary";
import { errorAt } from "../../core/errors.js";
import { unpack } from "../../core/unpack.js";

/** A drone's record in the module's memory. 0 is none. */
export type Address = number;

/** Pairs of a name's number and an amount, end to end. */
export type Amounts = readonly number[];

/** The functions of `assembly/lapis/index.ts`, where each says what it does. */
interface PoolExports {
  memory: WebAssembly.Memory;
  growInbox(amounts: number): Address;

  register(amounts: number): Address;
  unregister(drone: Address): void;
  refresh(drone: Address): void;
  overwrite(drone: Address, amounts: number): void;
  choose(amounts: number): Address;
  claim(drone: Address, amounts: number): void;
  giveBack(drone: Address, amounts: number): void;

  levelAt(drone: Address, position: number): number;
  nextHead(head: Address): Address;
  nextMember(drone: Address): Address;
}

let compiled: WebAssembly.Module | undefined;

function outOfMemory(): never {
  throw errorAt("memory", "limit", "the scheduler's WebAssembly memory cannot grow any further");
}

/** Drones, their levels and their clusters, in an instance of their own. */
export class Pool {
  readonly calls: PoolExports;
  #inbox = new Float64Array(0);

  constructor() {
    compiled ??= new WebAssembly.Module(unpack(packed));
    // Growing memory leaves the view of the inbox empty, which `send` notices.
    const host = { throwRefusal: outOfMemory, viewsMoved: (): void => {} };
    try {
      this.calls = instantiateSync(compiled, { host }).instance.exports as unknown as PoolExports;
    } catch (error) {
      if (error instanceof RangeError) outOfMemory();
      throw error;
    }
  }

  /** Writes the amounts that the next call reads, and returns how many they are. */
  send(amounts: Amounts): number {
    const count = amounts.length / 2;
    this.makeRoomFor(amounts);
    const inbox = this.#inbox;
    for (let i = 0; i < amounts.length; i++) inbox[i] = amounts[i] as number;
    return count;
  }

  /** After this, sending these cannot run out of memory. */
  makeRoomFor(amounts: Amounts): void {
    if (amounts.length <= this.#inbox.length) return;
    const address = this.calls.growInbox(amounts.length / 2) >>> 0;
    this.#inbox = new Float64Array(this.calls.memory.buffer, address, amounts.length);
  }
}
