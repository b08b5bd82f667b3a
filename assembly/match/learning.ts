// What a policy learns, and how the transaction takes that back.

import { addCheckpoint, Checkpoint } from "../ledger/transaction";
import { Name } from "../model/names";
import { TaskShape } from "../model/task-shape";
import { NameKind } from "../protocol";
import { allocate, free, permanent } from "../support/heap";
import { Archive } from "./archive";
import { rescoreWorkers } from "./index/upkeep";
import { policy } from "./policy";

enum Pass {
  /** Counts the numbers and the names. */
  Measure = 0,
  Save = 1,
  /** Releases the names that the policy has now. */
  Forget = 2,
  Restore = 3,
}

/** The policy's archive, kept in memory. Its numbers follow the record, and then its names, each retained. */
@unmanaged
class SavedLearning extends Checkpoint {
  floatCount: i32;
  nameCount: i32;
  private padding: u32;

  static bytes(floatCount: i32, nameCount: i32): usize {
    return offsetof<SavedLearning>() + <usize>floatCount * sizeof<f64>() + <usize>nameCount * sizeof<usize>();
  }

  floatAt(index: i32): usize {
    return changetype<usize>(this) + SavedLearning.bytes(index, 0);
  }

  nameAt(index: i32): usize {
    return changetype<usize>(this) + SavedLearning.bytes(this.floatCount, index);
  }
}

@unmanaged
class MemoryArchive extends Archive {
  pass: Pass;
  saved: SavedLearning;
  /** How many have been passed so far. */
  floatCount: i32;
  nameCount: i32;
}

function passFloats(archive: Archive, address: usize, count: i32): void {
  const own = changetype<MemoryArchive>(archive);
  const bytes = <usize>count * sizeof<f64>();
  if (own.pass === Pass.Save) memory.copy(own.saved.floatAt(own.floatCount), address, bytes);
  if (own.pass === Pass.Restore) memory.copy(address, own.saved.floatAt(own.floatCount), bytes);
  own.floatCount += count;
}

function passName(archive: Archive, name: Name | null, _kind: NameKind): Name | null {
  const own = changetype<MemoryArchive>(archive);
  const index = own.nameCount++;
  if (own.pass === Pass.Restore) return load<Name | null>(own.saved.nameAt(index));
  if (own.pass === Pass.Save) store<Name | null>(own.saved.nameAt(index), name);
  if (name && own.pass !== Pass.Measure) name.count(own.pass === Pass.Save ? 1 : -1);
  return name;
}

/** A rollback may not need memory, so there is one for good. */
const memoryArchive = permanent<MemoryArchive>();
memoryArchive.passFloats = passFloats;
memoryArchive.passCount = (archive: Archive, value: i32, _most: i32): i32 => <i32>archive.float(value);
memoryArchive.passName = passName;

function runPass(pass: Pass, saved: SavedLearning): MemoryArchive {
  const passAll = policy.archive;
  memoryArchive.pass = pass;
  memoryArchive.isReading = pass === Pass.Restore;
  memoryArchive.saved = saved;
  memoryArchive.floatCount = 0;
  memoryArchive.nameCount = 0;
  if (passAll) passAll(memoryArchive);
  return memoryArchive;
}

function endCheckpoint(checkpoint: Checkpoint, isRolledBack: bool): void {
  const saved = changetype<SavedLearning>(checkpoint);
  if (isRolledBack) {
    runPass(Pass.Forget, saved);
    runPass(Pass.Restore, saved);
    rescoreWorkers();
  }
  for (let i = 0; i < saved.nameCount && !isRolledBack; i++) {
    const name = load<Name | null>(saved.nameAt(i));
    if (name) name.release();
  }
  free(changetype<usize>(saved), SavedLearning.bytes(saved.floatCount, saved.nameCount));
}

/** For a call that can still be refused after the policy has learned from one of its tasks. */
export function checkpointLearning(): void {
  if (!policy.archive) return;
  const sizes = runPass(Pass.Measure, changetype<SavedLearning>(0));
  const saved = changetype<SavedLearning>(allocate(SavedLearning.bytes(sizes.floatCount, sizes.nameCount)));
  saved.end = endCheckpoint;
  saved.floatCount = sizes.floatCount;
  saved.nameCount = sizes.nameCount;
  runPass(Pass.Save, saved);
  addCheckpoint(saved);
}

/** @inline */
export function learnFrom(shape: TaskShape): void {
  const learn = policy.learn;
  if (learn) learn(shape);
}
