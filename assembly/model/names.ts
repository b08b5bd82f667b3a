// Interned text. A name's address is its integer id, and it lives for as long as something refers to it.

import { NameKind } from "../protocol";
import { HashTable } from "../support/hash-table";
import { allocate, free, permanent } from "../support/heap";
import { List } from "../support/list";
import { prefetch } from "../support/prefetch";
import { scratch } from "../support/scratch";

/** The start of every named record. The record's own fields follow, then the size of its text, then the text. */
@unmanaged
export class Name {
  chain: Name | null;
  hash: u32;
  references: u32;
  /** The name that this one belongs to, as a label's value belongs to its key. */
  scope: Name | null;
  kind: u16;
  textOffset: u16;
  /** A number for whatever goes through the names, such as a snapshot or a plan, to keep on each. */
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

  /** Starts to load what forgetting it will read. @inline */
  prefetchBucket(): void {
    prefetch(names.bucketOf(this.hash));
  }

  hasText(text: usize): bool {
    return isSameText(this.text, text);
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

export const names = changetype<HashTable<Name>>(memory.data(offsetof<HashTable<Name>>(), 8));
names.init();

/** Names whose ids the bindings have cached. Each is retained. */
export const cachedNames = permanent<List<Name>>();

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

/** Text is UTF-16, and its size in bytes stands just before it. */
export function byteCount(text: usize): usize {
  return load<u32>(text - sizeof<u32>());
}

export function isSameText(text: usize, other: usize): bool {
  const bytes = byteCount(text);
  if (bytes !== byteCount(other)) return false;
  let at: usize = 0;
  while (at + sizeof<u64>() <= bytes && load<u64>(text + at) === load<u64>(other + at)) at += sizeof<u64>();
  while (at < bytes && load<u16>(text + at) === load<u16>(other + at)) at += sizeof<u16>();
  return at === bytes;
}

/** With its size. It may copy one code unit more than there is. */
export function copyText(to: usize, text: usize): void {
  const bytes = byteCount(text);
  store<u32>(to - sizeof<u32>(), bytes);
  for (let at: usize = 0; at < bytes; at += sizeof<u32>()) store<u32>(to + at, load<u32>(text + at));
}

/** Room for a text in the scratch space, with its size filled in. */
export function scratchText(bytes: usize): usize {
  const text = scratch(sizeof<u32>() + bytes) + sizeof<u32>();
  store<u32>(text - sizeof<u32>(), bytes);
  return text;
}

/** @inline */
function mix(hash: u64, bits: u64): u64 {
  const product = (hash ^ bits) * 0x9e37_79b9_7f4a_7c15;
  return product ^ (product >> 32);
}

function hashText(kind: NameKind, scope: Name | null, text: usize): u32 {
  const end = text + byteCount(text);
  let hash = mix(<u64>kind, (<u64>changetype<usize>(scope)) << 32);
  let at = text;
  for (; at + sizeof<u64>() <= end; at += sizeof<u64>()) hash = mix(hash, load<u64>(at));
  let rest: u64 = 1;
  for (; at < end; at += sizeof<u16>()) rest = (rest << 16) | load<u16>(at);
  return <u32>mix(mix(hash, rest), 0);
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
  return findHashed(kind, scope, text, hashText(kind, scope, text));
}

/** The hash of a name that has no scope. */
export function hashOfName(kind: NameKind, text: usize): u32 {
  return hashText(kind, null, text);
}

/** @inline */
function findHashed(kind: NameKind, scope: Name | null, text: usize, hash: u32): Name | null {
  let name = names.first(hash);
  while (name && !(name.hash === hash && name.kind === kind && name.scope === scope && name.hasText(text)))
    name = name.chain;
  return name;
}

function textOffset<T>(): usize {
  return ((offsetof<T>() + 3) & ~3) + sizeof<u32>();
}

export function nameSize<T>(text: usize): usize {
  return textOffset<T>() + byteCount(text);
}

function addName(kind: NameKind, scope: Name | null, text: usize, hash: u32, offset: usize): Name {
  const name = changetype<Name>(allocate(offset + byteCount(text)));
  // Blocks are whole words, and for these few a loop is quicker than a call out to fill or copy.
  for (let at: usize = 0; at < offset; at += sizeof<u32>()) store<u32>(changetype<usize>(name) + at, 0);
  name.hash = hash;
  name.references = 1;
  name.scope = scope;
  name.kind = <u16>kind;
  name.textOffset = <u16>offset;
  copyText(name.text, text);
  if (scope) scope.retain();
  names.insert(name);
  return name;
}

/** A new name with one reference. The fields that `T` adds are zero. */
export function createName<T>(kind: NameKind, scope: Name | null, text: usize): T {
  return changetype<T>(addName(kind, scope, text, hashText(kind, scope, text), textOffset<T>()));
}

/** The same for a name with no scope, but null if it exists already. */
export function createNameIfNew<T>(kind: NameKind, text: usize): T | null {
  const hash = hashText(kind, null, text);
  if (findHashed(kind, null, text, hash)) return null;
  return changetype<T>(addName(kind, null, text, hash, textOffset<T>()));
}

/** Finds or creates a name, and keeps its id valid until `clearNameCache`. */
export function cacheName<T>(kind: NameKind, scope: Name | null, text: usize): T {
  cachedNames.makeRoom(1);
  const found = findName(kind, scope, text);
  if (found) found.retain();
  const name = found ? found : changetype<Name>(createName<T>(kind, scope, text));
  cachedNames.push(name);
  return changetype<T>(name);
}

export function clearNameCache(): void {
  while (cachedNames.length > 0) cachedNames.pop().release();
}
