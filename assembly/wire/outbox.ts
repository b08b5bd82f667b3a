// Where a call leaves its answer. `protocol.ts` has the grammar.

import { DeviceSet } from "../ledger/devices";
import { Lease, TaskId } from "../ledger/lease";
import { copyText } from "../model/names";
import { Resource } from "../model/resource";
import { viewsMoved } from "../support/host";
import { List } from "../support/list";
import { alignedSize } from "../support/scratch";

export const outbox = changetype<List<f64>>(memory.data(offsetof<List<f64>>(), 8));

/** The most words that a placement takes, given how many resources its task has. */
export function placementWords(resources: i32): i32 {
  return 2 + 2 * resources;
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

@unmanaged
class PlacementHead {
  lease: f64;
  slot: i32;
  deviceSetCount: i32;
}

@unmanaged
class PlacedDevices {
  devices: DeviceSet;
  resource: Resource;
  private padding: u32;
}

/** There must be room. */
export function writePlacement(lease: Lease | null): void {
  writePlacementInline(lease);
}

/** @inline */
export function writePlacementInline(lease: Lease | null): void {
  if (!lease) {
    write(0);
    return;
  }
  const head = changetype<PlacementHead>(outbox.data + <usize>outbox.length * sizeof<f64>());
  let count = 0;
  const end = lease.end;
  let holding = lease.first;
  while (holding !== end) {
    if (!holding.isOnDevices) {
      holding = holding.nextAfterPlain;
      continue;
    }
    const entry = changetype<PlacedDevices>(changetype<usize>(head) + <usize>placementWords(count++) * sizeof<f64>());
    const devices = holding.devices;
    const resource = holding.resource;
    holding = holding.next;
    entry.devices = devices;
    entry.resource = resource;
  }
  head.lease = <f64>(<i64>lease.number);
  head.slot = lease.worker.slot;
  head.deviceSetCount = count;
  outbox.length += placementWords(count);
  assert(outbox.length <= outbox.capacity);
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
