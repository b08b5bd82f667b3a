import { instantiateSync } from "@assemblyscript/loader";
import type { Refusal } from "../../assembly/protocol.js";
import { Inbox, Outbox } from "./boxes.js";
import { TaskfitError } from "./errors.js";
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
  /** The capacities in the message being sent, for an error to quote. */
  capacities: Readonly<Record<string, unknown>> | undefined;
  #messages = 0;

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
      throw new TaskfitError("invalid-input", "argument: a getter in it may not call the engine");
  }

  #instantiate(module: WebAssembly.Module): ReturnType<typeof instantiateSync> {
    const host = {
      throwRefusal: (refusal: Refusal, subject: number): never => {
        const name = subject ? this.names.textOf(subject >>> 0) : "";
        throw refusalError(refusal, name, this.capacities?.[name]);
      },
      viewsMoved: (): void => {
        this.inbox.refreshViews();
        this.outbox.refreshViews();
      },
    };
    try {
      return instantiateSync(module, { host });
    } catch (error) {
      if (error instanceof RangeError) throw new TaskfitError("limit", "memory: there is none left for another engine");
      throw error;
    }
  }
}
