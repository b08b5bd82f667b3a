import type { ASUtil } from "@assemblyscript/loader";
import { MAX_RESOURCES, NameKind } from "../../assembly/protocol.js";
import type { Address, CoreExports } from "./exports.js";
import { textAt } from "./text.js";

/** Past this many names the cache starts again, which frees those that the pool no longer uses. */
const CACHE_SIZE = 16_384;
const DECIMAL_NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** A label key, or the taints, with the ids of its values. */
export interface Key {
  readonly id: Address;
  readonly labels: Map<string, Address>;
}

/** A cache in front of the core's interned names. The core keeps each one for as long as it is cached. */
export class Names {
  /** Whether the next call should start by clearing it. */
  isFull = false;
  readonly taints: Key = { id: 0, labels: new Map() };
  readonly resources = new Map<string, Address>();
  readonly keys = new Map<string, Key>();
  readonly workerIds = new Map<string, Address>();
  readonly groups = new Map<string, Address>();
  readonly tenants = new Map<string, Address>();
  /** The resources of the last task by position. The next one nearly always has the same, which saves a lookup. */
  readonly recentNames: string[] = [];
  readonly recentResources: Address[] = [];
  #lastId: Address = 0;
  #lastText = "";
  #hasWorkerIds = false;
  readonly #texts = new Map<Address, string>();
  readonly #calls: CoreExports;
  readonly #loader: ASUtil;

  constructor(calls: CoreExports, loader: ASUtil) {
    this.#calls = calls;
    this.#loader = loader;
  }

  clear(): void {
    for (const cache of [
      this.resources,
      this.keys,
      this.taints.labels,
      this.workerIds,
      this.groups,
      this.tenants,
      this.#texts,
    ])
      cache.clear();
    this.#calls.clearNameCache();
    this.isFull = false;
    this.recentNames.length = 0;
    this.#lastId = 0;
  }

  addResource(name: string): Address {
    return this.#add(NameKind.Resource, name, this.resources);
  }

  /** The id of a resource that the last task named at this position. */
  recentResource(position: number, name: string): Address | undefined {
    return this.recentNames[position] === name ? this.recentResources[position] : undefined;
  }

  noteResource(position: number, name: string, id: Address): void {
    if (position === MAX_RESOURCES) return;
    this.recentNames[position] = name;
    this.recentResources[position] = id;
  }

  addGroup(name: string): Address {
    return this.#add(NameKind.SpreadGroup, name, this.groups);
  }

  addTenant(name: string): Address {
    return this.#add(NameKind.Tenant, name, this.tenants);
  }

  /** `worker` is the one that has this id now, or 0. */
  addWorkerId(id: string, worker: Address): Address {
    const address = this.#add(NameKind.WorkerId, id, this.workerIds);
    this.#hasWorkerIds = true;
    this.bindWorkerId(id, worker);
    return address;
  }

  /** Tells tasks that name an id which worker has it now, or with 0, that none has. */
  bindWorkerId(id: string, worker: Address): void {
    if (this.#hasWorkerIds) this.#calls.bindWorkerId(this.#loader.__newString(id), worker);
  }

  /** For a core that has been given tasks by a snapshot, which may name any of these. */
  bindWorkerIds(workers: ReadonlyMap<string, Address>): void {
    this.#hasWorkerIds = true;
    for (const [id, worker] of workers) this.bindWorkerId(id, worker);
  }

  addKey(name: string): Key {
    const id = this.#add(NameKind.Key, name);
    const key = { id, labels: new Map<string, Address>() };
    this.keys.set(name, key);
    return key;
  }

  addLabel(key: Key, value: string): Address {
    const number = DECIMAL_NUMBER.test(value) ? Number(value) : Number.NaN;
    const id = this.#remember(this.#calls.internLabel(key.id, this.#loader.__newString(value), number), value);
    key.labels.set(value, id);
    return id;
  }

  textOf(id: Address): string {
    if (id === this.#lastId) return this.#lastText;
    const text = this.#texts.get(id);
    if (text === undefined) return textAt(this.#calls.memory, this.#calls.textOf(id));
    this.#lastId = id;
    this.#lastText = text;
    return text;
  }

  #add(kind: NameKind, text: string, cache?: Map<string, Address>): Address {
    const id = this.#remember(this.#calls.intern(kind, this.#loader.__newString(text)), text);
    cache?.set(text, id);
    return id;
  }

  #remember(signed: number, text: string): Address {
    const id = signed >>> 0;
    this.#texts.set(id, text);
    this.isFull = this.#texts.size > CACHE_SIZE;
    return id;
  }
}
