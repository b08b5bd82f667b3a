/// <reference lib="esnext.disposable" preserve="true" />

import type { Placement } from "../engine/types.js";

/** A placement that is held until it is released, which `using` does too. */
export interface Grant extends Placement, Disposable {
  /** Aborts if the task is evicted, or its worker is removed. The reason's `cause` is "evicted" or "worker-removed". */
  signal: AbortSignal;
  /** It may be called twice. */
  release(): void;
}

/** Where the runtime has no symbol of its own, this is the one that compilers fall back on. */
const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for("Symbol.dispose");

/** A grant, and the means to take it back. */
export class Loan {
  readonly grant: Grant;
  /** A signal costs more than all the rest of a grant, so it is made when it is first wanted. */
  readonly #controller = new AbortController();

  constructor(placement: Placement, release: () => void) {
    const controller = this.#controller;
    let replacement: AbortSignal | undefined;
    this.grant = Object.defineProperty(Object.assign(placement, { release, [DISPOSE]: release }), "signal", {
      get: (): AbortSignal => replacement ?? controller.signal,
      set: (signal: AbortSignal): void => {
        replacement = signal;
      },
      enumerable: true,
      configurable: true,
    }) as Grant;
  }

  revoke(cause: "evicted" | "worker-removed", why: string): void {
    const reason = new DOMException(`The task lost its place: ${why}`, "AbortError");
    this.#controller.abort(Object.assign(reason, { cause }));
  }
}
