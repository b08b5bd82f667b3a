import { fullNameOf, type KubeObject } from "./objects.js";

/** `before` is undefined for a new object, and `after` for one that has gone. */
type Listener<T> = (before: T | undefined, after: T | undefined) => void;

/** The objects of one kind, by name, or by `namespace/name` if the kind has namespaces. */
export class Table<T extends KubeObject> {
  readonly #objects = new Map<string, T>();
  readonly #listeners: Listener<T>[] = [];
  readonly #keyOf: (object: T) => string;

  constructor(scope: "cluster" | "namespace") {
    this.#keyOf = scope === "namespace" ? fullNameOf : ({ metadata }) => metadata.name;
  }

  get size(): number {
    return this.#objects.size;
  }

  get(key: string | undefined): T | undefined {
    return key === undefined ? undefined : this.#objects.get(key);
  }

  values(): Iterable<T> {
    return this.#objects.values();
  }

  onChange(listener: Listener<T>): void {
    this.#listeners.push(listener);
  }

  set(object: T): void {
    const key = this.#keyOf(object);
    const before = this.#objects.get(key);
    const version = object.metadata.resourceVersion;
    if (version && version === before?.metadata.resourceVersion) return;
    this.#objects.set(key, object);
    for (const listener of this.#listeners) listener(before, object);
  }

  delete(object: T): void {
    const key = this.#keyOf(object);
    const before = this.#objects.get(key);
    if (!before) return;
    this.#objects.delete(key);
    for (const listener of this.#listeners) listener(before, undefined);
  }

  keepOnly(uids: ReadonlySet<string>): void {
    for (const object of this.#objects.values()) {
      if (!uids.has(object.metadata.uid as string)) this.delete(object);
    }
  }
}
