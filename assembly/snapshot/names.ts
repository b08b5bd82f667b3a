// Names in a snapshot. Each is spelled out where it first occurs, and is a number from then on.

import { intern } from "../ledger/intern";
import { MAX_AMOUNT } from "../model/amounts";
import { cacheLabel, Key, Label } from "../model/label";
import { Name } from "../model/names";
import { cacheResource, Resource } from "../model/resource";
import { MAX_NAME_LENGTH, NameKind } from "../protocol";
import { permanent } from "../support/heap";
import { List } from "../support/list";
import { expect, readCount, readFloat, readText, readUnsigned, writeFloat, writeText, writeUnsigned } from "./stream";

const NONE = 0;
const NEW = 1;
const FIRST_KNOWN = 2;

/** In the order of first occurrence. A name's `mark` is its position here, if it is here at all. */
const known = permanent<List<Name>>();
let lastStamp = 0;

export function forgetKnownNames(): void {
  known.dispose();
}

export function writeName(name: Name | null): void {
  if (!name || (<u32>name.mark < <u32>known.length && known.at(name.mark) === name)) {
    writeUnsigned(name ? FIRST_KNOWN + name.mark : NONE);
    return;
  }
  writeUnsigned(NEW);
  if (name.kind === NameKind.Label) writeName(name.scope);
  writeText(name.text, name.textBytes);
  if (name.kind === NameKind.Label) writeFloat(changetype<Label>(name).number);
  if (name.kind === NameKind.Resource) {
    writeUnsigned(changetype<Resource>(name).smallestDevice);
    writeUnsigned(changetype<Resource>(name).largestDevice);
  }
  name.mark = known.length;
  known.push(name);
}

function readNewResource(text: usize): Resource {
  const resource = cacheResource(text);
  const smallest = readUnsigned(MAX_AMOUNT);
  const largest = readUnsigned(MAX_AMOUNT);
  expect(smallest <= largest && (smallest > 0 || largest === 0) && resource.deviceHolders === 0);
  resource.smallestDevice = smallest;
  resource.largestDevice = largest;
  return resource;
}

function readNewName(kind: NameKind): Name {
  const key = kind === NameKind.Label ? readOptionalName<Key>(NameKind.Key) : changetype<Key | null>(0);
  // A label with no key is a taint, or a prefix that a waiting task tolerates.
  const mayBeEmpty = kind === NameKind.Label || kind === NameKind.Tenant;
  const text = readText(<i32>!mayBeEmpty, MAX_NAME_LENGTH);
  if (kind === NameKind.Label) return cacheLabel(key, text, readFloat());
  if (kind === NameKind.Resource) return readNewResource(text);
  return intern(kind, text);
}

function readAnyName(kind: NameKind): Name | null {
  const number = readCount(FIRST_KNOWN + known.length - 1);
  if (number === NONE) return null;
  const name = number === NEW ? readNewName(kind) : known.at(number - FIRST_KNOWN);
  expect(name.kind === kind);
  if (number === NEW) known.push(name);
  return name;
}

export function readOptionalName<T>(kind: NameKind): T | null {
  return changetype<T | null>(readAnyName(kind));
}

export function readName<T>(kind: NameKind): T {
  const name = readAnyName(kind);
  expect(name !== null);
  return changetype<T>(name);
}

/** Starts a list in which no name may occur twice. */
export function startDistinct(): void {
  lastStamp++;
}

export function expectDistinct(name: Name): void {
  expect(name.mark !== lastStamp);
  name.mark = lastStamp;
}
