import type { Refusal } from "../../assembly/protocol.js";
import { Inbox, Outbox } from "./boxes.js";
import { errorAt } from "./errors.js";
import type { CoreExports } from "./exports.js";
import { instantiate } from "./module.js";
import { Names } from "./names.js";
import { calledByGetter, refusalError } from "./refusals.js";
import { ShapeCache } from "./shape-cache.js";
import { textAt } from "./text.js";

interface WaitingTask {
  id: string;
  arrival: number;
}

/** One instance of the wasm core, with its own memory. */
export class Core {
  /** The raw exports: the loader's wrappers would triple the cost of a call. */
  readonly calls: CoreExports;
  readonly inbox: Inbox;
  readonly outbox: Outbox;
  readonly names: Names;
  readonly shapes: ShapeCache;
  /** Copies of the capacities, or the device numbers, that were last sent, for an error to quote. */
  quotable: [name: string, amount: unknown][] = [];
  /** Whether a caller's argument is being read into the inbox. Its getters and proxies may run meanwhile. */
  isReadingArgument = false;
  #waiting: WaitingTask[] = [];
  /** What the core has written of a snapshot, and what it has yet to read of one. */
  #written: Uint8Array[] = [];
  #unread: Uint8Array = new Uint8Array(0);

  constructor(module: WebAssembly.Module) {
    const { instance, exports } = this.#instantiate(module);
    this.calls = instance.exports as unknown as CoreExports;
    this.inbox = new Inbox(this.calls);
    this.outbox = new Outbox(this.calls);
    this.names = new Names(this.calls, exports);
    this.shapes = new ShapeCache(this.calls);
  }

  /** Starts a call that uses the inbox or the outbox. One made by a getter would write over the outer call's message. */
  begin(): void {
    if (this.isReadingArgument) throw calledByGetter();
    if (this.names.isFull || this.shapes.isFull) this.#trimCaches();
    this.nextMessage();
  }

  /** Starts a call, and writes its message from a caller's arguments. The core is called only once that is over. */
  compose<T>(write: () => T): T {
    this.begin();
    this.isReadingArgument = true;
    try {
      return write();
    } finally {
      this.isReadingArgument = false;
    }
  }

  /** Within `compose`: a batch of so many tasks, which `place` sends in parts. If that throws, none is placed. */
  inBatch<T>(count: number, place: () => T): T {
    this.calls.beginBatch(count);
    try {
      const result = place();
      this.calls.commitBatch();
      return result;
    } catch (error) {
      this.calls.rollBackBatch();
      throw error;
    }
  }

  /** Starts the next message of a call. */
  nextMessage(): void {
    this.inbox.length = 0;
    this.outbox.position = 0;
  }

  /** In no order, but for a gang's tasks, which are in theirs. */
  listWaiting(): WaitingTask[] {
    this.begin();
    this.calls.listWaiting();
    return this.#waiting.splice(0);
  }

  saveBody(withQueue: boolean): Uint8Array[] {
    this.begin();
    try {
      this.calls.save(withQueue);
      return this.#written;
    } finally {
      this.#written = [];
    }
  }

  /** Returns whether some task may name a worker. */
  restoreBody(body: Uint8Array, workers: number, withQueue: boolean): boolean {
    this.begin();
    this.#unread = body;
    const namesWorkers = this.calls.restore(workers, withQueue);
    this.#unread = new Uint8Array(0);
    this.names.clear();
    return namesWorkers === 1;
  }

  /** A cached shape keeps its names alive, so the shapes go whenever the names do. */
  #trimCaches(): void {
    this.shapes.clear();
    if (this.names.isFull) this.names.clear();
  }

  #instantiate(module: WebAssembly.Module): ReturnType<typeof instantiate> {
    const host = {
      throwRefusal: (refusal: Refusal, subject: number): never => {
        const name = subject ? this.names.textOf(subject >>> 0) : "";
        throw refusalError(refusal, name, this.quotable.find((entry) => entry[0] === name)?.[1]);
      },
      listWaitingTask: (id: number, arrival: number): void => {
        this.#waiting.push({ id: textAt(this.calls.memory, id), arrival });
      },
      viewsMoved: (): void => {
        this.inbox.refreshViews();
        this.outbox.refreshViews();
      },
    };
    const bytesAt = (address: number, length: number): Uint8Array =>
      new Uint8Array(this.calls.memory.buffer, address >>> 0, length);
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
      return instantiate(module, { host, stream });
    } catch (error) {
      if (error instanceof RangeError) throw errorAt("memory", "limit", "there is none left for another engine");
      throw error;
    }
  }
}
