// Where a call leaves its answer. `protocol.ts` has the grammar.

import { Lease, TaskId } from "../ledger/lease";
import { copyText } from "../model/names";
import { permanent } from "../support/heap";
import { viewsMoved } from "../support/host";
import { List } from "../support/list";
import { alignedSize } from "../support/scratch";

export const outbox = permanent<List<f64>>();

/** The most words that a placement takes, given how many resources its task has. */
export function placementWords(resources: i32): i32 {
  return 3 + 3 * resources;
}

function textWords(id: TaskId | null): i32 {
  return 1 + (id ? <i32>(alignedSize(id.textBytes) / sizeof<f64>()) : 0);
}

export function namedPlacementWords(resources: i32, id: TaskId | null): i32 {
  return placementWords(resources) + textWords(id);
}

/** After this, so many more words can be written whatever happens to the heap. @inline */
export function makeRoomInOutbox(words: i32): void {
  if (outbox.length + words > outbox.capacity) growOutbox(words);
}

function growOutbox(words: i32): void {
  outbox.makeRoom(words);
  viewsMoved();
}

/** There must be room. @inline */
export function write(word: f64): void {
  assert(outbox.length < outbox.capacity);
  outbox.length++;
  outbox.set(outbox.length - 1, word);
}

export function writeRecord<T>(record: T): void {
  write(<f64>changetype<usize>(record));
}

/** There must be room. @inline */
export function writePlacement(lease: Lease | null): void {
  if (!lease) {
    write(0);
    return;
  }
  const start = outbox.data + <usize>outbox.length * sizeof<f64>();
  let count = 0;
  setWord(start, 0, <f64>(<i64>lease.number));
  setWord(start, 1, lease.worker.slot);
  for (let holding = lease.first, end = lease.end; holding !== end; holding = holding.next) {
    const devices = holding.devices;
    if (!devices) continue;
    const entry = start + <usize>placementWords(count++) * sizeof<f64>();
    setWord(entry, 0, changetype<usize>(holding.resource));
    setWord(entry, 1, <i32>devices);
    setWord(entry, 2, <i32>(devices >> 32));
  }
  setWord(start, 2, count);
  outbox.length += placementWords(count);
  assert(outbox.length <= outbox.capacity);
}

/** @inline */
function setWord(words: usize, index: usize, value: f64): void {
  store<f64>(words + index * sizeof<f64>(), value);
}

function writeId(id: TaskId | null): void {
  const text = outbox.data + <usize>(outbox.length + 1) * sizeof<f64>();
  outbox.length += textWords(id);
  assert(outbox.length <= outbox.capacity);
  if (id) copyText(text, id.text);
  else store<u64>(text - sizeof<u64>(), 0);
}

/** For a task whose id the bindings do not have to hand. It makes its own room. */
export function writeNamedPlacement(lease: Lease): void {
  makeRoomInOutbox(namedPlacementWords(lease.holdingCount, lease.id));
  writePlacement(lease);
  writeId(lease.id);
}
