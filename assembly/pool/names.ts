// Interned text. A name's address is its integer id, and it lives for as long as something refers to it.

import { NameKind } from "../protocol";
import { HashTable } from "../support/hash-table";
import { allocateZeroed, free, permanent } from "../support/heap";
import { List } from "../support/list";

/** The start of every named record. The record's own fields follow, then its text, laid out as an AssemblyScript string. */
@unmanaged
export class Name {
  chain: Name | null;
  hash: u32;
  references: u32;
  /** The name that this one belongs to, as a label's value belongs to its key. */
  scope: Name | null;
  kind: u16;
  textOffset: u16;
  /** For the use of a snapshot, while it is written or read. */
  mark: i32;

  get text(): usize {
    return changetype<usize>(this) + this.textOffset;
  }

  get textBytes(): usize {
    return byteCount(this.text);
  }

  retain(): void {
    this.references++;
  }

  release(): void {
    assert(this.references > 0);
    this.references--;
    if (this.references === 0) forget(this);
  }

  /** Retains it for 1, and releases it for -1. */
  count(change: i32): void {
    if (change > 0) this.retain();
    else this.release();
  }

  hasText(text: usize): bool {
    return this.textBytes === byteCount(text) && memory.compare(this.text, text, this.textBytes) === 0;
  }

  startsWith(prefix: Name): bool {
    return prefix.textBytes <= this.textBytes && memory.compare(this.text, prefix.text, prefix.textBytes) === 0;
  }
}

/** A name that knows which workers have it. */
@unmanaged
export class HeldName extends Name {
  private holdersData: usize;
  private holdersLength: i32;
  private holdersCapacity: i32;

  /** The workers' addresses, in no order. */
  get holders(): List<usize> {
    return changetype<List<usize>>(changetype<usize>(this) + offsetof<Name>());
  }
}

/** The loader reads a class id and a size from before a string. */
const STRING_HEADER: usize = 8;

export const names = HashTable.create<Name>();
/** Names that the bindings have cached. */
export const pinned = permanent<List<Name>>();

type Disposer = (name: Name) => void;
const disposers = memory.data(16 * sizeof<usize>(), 8);

/** Says how a kind of name frees what it owns. */
export function onForget(kind: NameKind, dispose: Disposer): void {
  store<Disposer>(disposers + <usize>kind * sizeof<usize>(), dispose);
}

function disposeHolders(name: Name): void {
  changetype<HeldName>(name).holders.dispose();
}

onForget(NameKind.Resource, disposeHolders);
onForget(NameKind.Label, disposeHolders);

/** Text is UTF-16, preceded by its size. */
export function byteCount(text: usize): usize {
  return load<u32>(text - sizeof<u32>());
}

function hashText(kind: NameKind, scope: Name | null, text: usize): u32 {
  let hash: u32 = <u32>kind ^ (scope ? scope.hash : 0x811c9dc5);
  const end = text + byteCount(text);
  for (let at = text; at < end; at += 2) hash = (hash ^ load<u16>(at)) * 0x01000193;
  return hash ^ (hash >> 15);
}

function forget(name: Name): void {
  const scope = name.scope;
  names.remove(name);
  const dispose = load<Disposer | null>(disposers + <usize>name.kind * sizeof<usize>());
  if (dispose) dispose(name);
  free(changetype<usize>(name), name.textOffset + name.textBytes);
  if (scope) scope.release();
}

export function findName(kind: NameKind, scope: Name | null, text: usize): Name | null {
  const hash = hashText(kind, scope, text);
  let name = names.first(hash);
  while (name && !(name.hash === hash && name.kind === kind && name.scope === scope && name.hasText(text)))
    name = name.chain;
  return name;
}

function textOffset<T>(): usize {
  return ((offsetof<T>() + 3) & ~3) + STRING_HEADER;
}

export function nameSize<T>(text: usize): usize {
  return textOffset<T>() + byteCount(text);
}

/** A new name with one reference. The fields that `T` adds are zero. */
export function createName<T>(kind: NameKind, scope: Name | null, text: usize): T {
  const name = changetype<Name>(allocateZeroed(nameSize<T>(text)));
  name.hash = hashText(kind, scope, text);
  name.references = 1;
  name.scope = scope;
  name.kind = <u16>kind;
  name.textOffset = <u16>textOffset<T>();
  store<u32>(name.text - STRING_HEADER, idof<string>());
  memory.copy(name.text - sizeof<u32>(), text - sizeof<u32>(), byteCount(text) + sizeof<u32>());
  if (scope) scope.retain();
  names.insert(name);
  return changetype<T>(name);
}

/** Finds or creates a name, and keeps its id valid until `unpinNames`. */
export function pinName<T>(kind: NameKind, scope: Name | null, text: usize): T {
  pinned.makeRoom(1);
  const found = findName(kind, scope, text);
  if (found) found.retain();
  const name = found ? found : changetype<Name>(createName<T>(kind, scope, text));
  pinned.push(name);
  return changetype<T>(name);
}

export function unpinNames(): void {
  while (pinned.length > 0) pinned.pop().release();
}
