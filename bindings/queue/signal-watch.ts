import { invalid } from "../core/errors.js";

type OnAbort = (reason: unknown) => void;
type Methods = Pick<AbortSignal, "throwIfAborted" | "addEventListener" | "removeEventListener">;

/** Polyfills and other realms have signals too, so anything that has these methods is one. */
function methodsOf(signal: AbortSignal): Methods {
  const { throwIfAborted, addEventListener, removeEventListener } = Object(signal) as AbortSignal;
  if ([throwIfAborted, addEventListener, removeEventListener].some((method) => typeof method !== "function"))
    throw invalid("signal", "an AbortSignal", signal);
  return {
    throwIfAborted: throwIfAborted.bind(signal),
    addEventListener: addEventListener.bind(signal),
    removeEventListener: removeEventListener.bind(signal),
  };
}

const watches = new WeakMap<AbortSignal, SignalWatch>();

/** Calls back when a signal aborts. One listener serves all who wait on it, as Node warns about more than ten. */
export class SignalWatch {
  readonly #target: AbortSignal;
  readonly #signal: Methods;
  /** An earlier listener can stop the event on the signal itself, but not on one that follows it. */
  #follower: AbortSignal | undefined;
  readonly #callbacks = new Set<OnAbort>();

  private constructor(signal: AbortSignal) {
    this.#signal = methodsOf(signal);
    this.#target = signal;
  }

  /** There is one for each signal, since Node 20 never forgets a follower. */
  static of(signal: AbortSignal): SignalWatch {
    const watch = watches.get(signal) ?? new SignalWatch(signal);
    watches.set(signal, watch);
    return watch;
  }

  throwIfAborted(): void {
    this.#signal.throwIfAborted();
  }

  add(callback: OnAbort): void {
    if (this.#callbacks.size === 0) {
      this.#signal.addEventListener("abort", this.poll);
      this.#follower?.addEventListener("abort", this.poll);
    }
    this.#callbacks.add(callback);
  }

  /** For a signal that is still waited on after a dispatch. Following one costs more than all the rest of a call. */
  follow(): void {
    if (this.#follower || this.#callbacks.size === 0 || !(this.#target instanceof AbortSignal)) return;
    this.#follower = AbortSignal.any?.([this.#target]);
    this.#follower?.addEventListener("abort", this.poll);
    this.poll();
  }

  delete(callback: OnAbort): void {
    if (!this.#callbacks.delete(callback) || this.#callbacks.size > 0) return;
    this.#signal.removeEventListener("abort", this.poll);
    this.#follower?.removeEventListener("abort", this.poll);
  }

  /** Calls back if the signal has aborted. The listener asks too, since anyone can dispatch an event of that name. */
  readonly poll = (): void => {
    try {
      this.throwIfAborted();
    } catch (reason) {
      for (const callback of this.#callbacks) callback(reason);
    }
  };
}
