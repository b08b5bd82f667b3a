// A policy's part of a snapshot.

import { Archive } from "../match/archive";
import { policy } from "../match/policy";
import { Name } from "../model/names";
import { NameKind } from "../protocol";
import { zeroedRecord } from "../support/scratch";
import { readOptionalName, writeName } from "./names";
import { readCount, readFloat, writeFloat, writeUnsigned } from "./stream";

function writingArchive(): Archive {
  const archive = zeroedRecord<Archive>();
  archive.passFloats = (_archive: Archive, address: usize, count: i32): void => {
    for (let i = 0; i < count; i++) writeFloat(load<f64>(address + <usize>i * sizeof<f64>()));
  };
  archive.passCount = (_archive: Archive, value: i32, _most: i32): i32 => {
    writeUnsigned(value);
    return value;
  };
  archive.passName = (_archive: Archive, name: Name | null, _kind: NameKind): Name | null => {
    writeName(name);
    return name;
  };
  return archive;
}

function readingArchive(): Archive {
  const archive = zeroedRecord<Archive>();
  archive.isReading = true;
  archive.passFloats = (_archive: Archive, address: usize, count: i32): void => {
    for (let i = 0; i < count; i++) store<f64>(address + <usize>i * sizeof<f64>(), readFloat());
  };
  archive.passCount = (_archive: Archive, _value: i32, most: i32): i32 => readCount(most);
  archive.passName = (_archive: Archive, old: Name | null, kind: NameKind): Name | null => {
    const name = readOptionalName<Name>(kind);
    if (name) name.retain();
    if (old) old.release();
    return name;
  };
  return archive;
}

export function writePolicyState(): void {
  const passAll = policy.archive;
  if (passAll) passAll(writingArchive());
}

export function readPolicyState(): void {
  const passAll = policy.archive;
  if (passAll) passAll(readingArchive());
}
