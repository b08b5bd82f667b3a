import type { ASUtil } from "@assemblyscript/loader";
import { NameKind } from "../../assembly/protocol.js";
import type { Address, CoreExports } from "./exports.js";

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
  /** Replaced whenever ids given out earlier may have become invalid. */
  epoch: object = {};
  readonly taints: Key = { id: 0, labels: new Map() };
  readonly resources = new Map<string, Address>();
  readonly keys = new Map<string, Key>();
  readonly pins = new Map<string, Address>();
  readonly groups = new Map<string, Address>();
  readonly tenants = new Map<string, Address>();
  #hasPins = false;
  readonly #texts = new Map<Address, string>();
  readonly #calls: CoreExports;
  readonly #loader: ASUtil;

  constructor(calls: CoreExports, loader: ASUtil) {
    this.#calls = calls;
    this.#loader = loader;
  }

  /** Call only between messages. */
  trim(): void {
    if (this.#texts.size > CACHE_SIZE) this.clear();
  }

  clear(): void {
    for (const cache of [
      this.resources,
      this.keys,
      this.taints.labels,
      this.pins,
      this.groups,
      this.tenants,
      this.#texts,
    ])
      cache.clear();
    this.#calls.unpinNames();
    this.epoch = {};
  }

  addResource(name: string): Address {
    return this.#add(NameKind.Resource, name, this.resources);
  }

  addGroup(name: string): Address {
    return this.#add(NameKind.SpreadGroup, name, this.groups);
  }

  addTenant(name: string): Address {
    return this.#add(NameKind.Tenant, name, this.tenants);
  }

  /** `worker` is the one that has this id now, or 0. */
  addPin(id: string, worker: Address): Address {
    const pin = this.#add(NameKind.Pin, id, this.pins);
    this.#hasPins = true;
    this.bindPin(id, worker);
    return pin;
  }

  /** Call when a worker comes, or with 0 when it goes. */
  bindPin(id: string, worker: Address): void {
    if (this.#hasPins) this.#calls.bindPin(this.#loader.__newString(id), worker);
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
    return this.#texts.get(id) ?? this.read(id);
  }

  /** For names that are never cached. */
  read(id: Address): string {
    const text = this.#loader.__getString(this.#calls.textOf(id) >>> 0);
    // The loader drops a byte-order mark from the start of a long string.
    return text.length < this.#calls.textLength(id) ? `\uFEFF${text}` : text;
  }

  #add(kind: NameKind, text: string, cache?: Map<string, Address>): Address {
    const id = this.#remember(this.#calls.intern(kind, this.#loader.__newString(text)), text);
    cache?.set(text, id);
    return id;
  }

  #remember(signed: number, text: string): Address {
    const id = signed >>> 0;
    this.#texts.set(id, text);
    return id;
  }
}
