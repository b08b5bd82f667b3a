import { instantiateSync } from "@assemblyscript/loader";
import type { Refusal } from "../../assembly/protocol.js";
import { Inbox, Outbox } from "./boxes.js";
import { errorAt } from "./errors.js";
import type { CoreExports } from "./exports.js";
import { Names } from "./names.js";
import { refusalError } from "./refusals.js";

/** One instance of the wasm core, with its own memory. */
export class Core {
  /** The raw exports: the loader's wrappers would triple the cost of a call. */
  readonly calls: CoreExports;
  readonly inbox: Inbox;
  readonly outbox: Outbox;
  readonly names: Names;
  /** The capacities, or device numbers, in the message being sent, for an error to quote. */
  quotable: Readonly<Record<string, unknown>> | undefined;
  #messages = 0;
  /** What the core has written of a snapshot, and what it has yet to read of one. */
  #written: Uint8Array[] = [];
  #unread: Uint8Array = new Uint8Array(0);

  constructor(module: WebAssembly.Module) {
    const { instance, exports } = this.#instantiate(module);
    this.calls = instance.exports as unknown as CoreExports;
    this.inbox = new Inbox(this.calls);
    this.outbox = new Outbox(this.calls);
    this.names = new Names(this.calls, exports);
  }

  /** Starts a call's message. Returns its number, for `checkUninterrupted`. */
  begin(): number {
    this.names.trim();
    this.inbox.length = 0;
    this.outbox.position = 0;
    this.#messages = (this.#messages + 1) & 0xfff_ffff;
    return this.#messages;
  }

  /** A getter of the caller's that uses the engine would have written over the message. */
  checkUninterrupted(message: number): void {
    if (message !== this.#messages)
      throw errorAt("argument", "invalid-input", "a getter in it may not call the engine");
  }

  saveBody(): Uint8Array[] {
    try {
      this.calls.save();
      return this.#written;
    } finally {
      this.#written = [];
    }
  }

  restoreBody(body: Uint8Array, workers: number): void {
    this.begin();
    this.#unread = body;
    this.calls.restore(workers);
    this.#unread = new Uint8Array(0);
    this.names.clear();
  }

  #instantiate(module: WebAssembly.Module): ReturnType<typeof instantiateSync> {
    const host = {
      throwRefusal: (refusal: Refusal, subject: number): never => {
        const name = subject ? this.names.textOf(subject >>> 0) : "";
        throw refusalError(refusal, name, this.quotable?.[name]);
      },
      viewsMoved: (): void => {
        this.inbox.refreshViews();
        this.outbox.refreshViews();
      },
    };
    const bytesAt = (address: number, length: number): Uint8Array =>
      new Uint8Array(this.calls.memory.buffer, address, length);
    const stream = {
      flush: (address: number, length: number): void => {
        this.#written.push(bytesAt(address, length).slice());
      },
      refill: (address: number, length: number): number => {
        const part = this.#unread.subarray(0, length);
        bytesAt(address, length).set(part);
        this.#unread = this.#unread.subarray(length);
        return part.length;
      },
    };
    try {
      return instantiateSync(module, { host, stream });
    } catch (error) {
      if (error instanceof RangeError) throw errorAt("memory", "limit", "there is none left for another engine");
      throw error;
    }
  }
}
