// A snapshot's envelope. The core writes and reads the body; docs/snapshots.md has the format.

import { MAX_WORKERS } from "../../assembly/protocol.js";
import { errorAt, invalid, isOutOfMemory, TaskfitError } from "../core/errors.js";
import type { Channel } from "./channel.js";
import { checkFields, checkList, checkName, checkWhole } from "./check.js";
import type { Settings } from "./start.js";

/** "TFIT" */
export const ENGINE_SNAPSHOT = 0x54_49_46_54;
/** "TFIQ": an engine with its queue. */
export const QUEUE_SNAPSHOT = 0x51_49_46_54;
/** The format that is written. Every earlier one is a part of it. */
const formatOf = (kind: number): number => (kind === ENGINE_SNAPSHOT ? 2 : 1);
const HEADER_BYTES = 12;
const CHECKSUM_BYTES = 4;

/** How many tasks a queue has started and evicted. */
export interface RunningTotals {
  started: number;
  evicted: number;
}

/** What a snapshot has before its body. */
export interface Contents {
  settings: Settings;
  workers: readonly unknown[];
  /** For a queue. */
  totals: RunningTotals | undefined;
  body: Uint8Array;
}

let crcTable: Int32Array | undefined;

function crcOfByte(byte: number): number {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
}

/** The CRC-32 of zip and PNG. */
function checksum(bytes: Uint8Array): number {
  crcTable ??= Int32Array.from({ length: 256 }, (_, byte) => crcOfByte(byte));
  const table = crcTable;
  let crc = -1;
  for (let i = 0; i < bytes.length; i++) crc = (crc >>> 8) ^ (table[(crc ^ (bytes[i] as number)) & 0xff] as number);
  return ~crc >>> 0;
}

function seal(kind: number, description: Uint8Array, body: readonly Uint8Array[]): Uint8Array {
  const parts = [description, ...body];
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, HEADER_BYTES + CHECKSUM_BYTES));
  const view = new DataView(bytes.buffer);
  view.setUint32(0, kind, true);
  view.setUint32(4, formatOf(kind), true);
  view.setUint32(8, description.length, true);
  let at = HEADER_BYTES;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  view.setUint32(at, checksum(bytes.subarray(0, at)), true);
  return bytes;
}

/** With `totals`, it saves the queue too. */
export function saveSnapshot({ core, workerIds, settings }: Channel, totals?: RunningTotals): Uint8Array {
  try {
    const description = JSON.stringify({ ...settings, workers: [...workerIds.addresses.keys()], totals });
    const kind = totals ? QUEUE_SNAPSHOT : ENGINE_SNAPSHOT;
    return seal(kind, new TextEncoder().encode(description), core.saveBody(totals !== undefined));
  } catch (error) {
    throw error instanceof RangeError ? errorAt("snapshot", "limit", "it is larger than this runtime can hold") : error;
  }
}

function badSnapshot(problem: string): TaskfitError {
  return errorAt("bytes", "bad-snapshot", `${problem}`);
}

/** Whatever is wrong with what a snapshot says is the snapshot's fault, and not the caller's. */
export function readingSnapshot<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (isOutOfMemory(error) || !(error instanceof TaskfitError || error instanceof SyntaxError)) throw error;
    throw badSnapshot("the snapshot's checksum is right, but no engine could have saved what it holds");
  }
}

function checkKind(found: number, expected: number): void {
  if (found === expected) return;
  if (found === QUEUE_SNAPSHOT) throw badSnapshot("this is a queue's snapshot, which Queue.restore opens");
  if (found === ENGINE_SNAPSHOT) throw badSnapshot("this is an engine's snapshot, which Engine.restore opens");
  throw badSnapshot("not a taskfit snapshot");
}

function checkTotals(value: unknown): RunningTotals {
  const { started, evicted } = checkFields(value, "totals", ["started", "evicted"]);
  return { started: checkWhole(started, "started"), evicted: checkWhole(evicted, "evicted") };
}

export function openSnapshot(bytes: unknown, kind: number): Contents {
  // `instanceof` would turn down an array from another realm.
  if (!ArrayBuffer.isView(bytes) || (bytes as Uint8Array)[Symbol.toStringTag] !== "Uint8Array")
    throw invalid("bytes", "a Uint8Array", bytes);
  // A copy has none of the methods and getters that a subclass may override.
  const all = new Uint8Array(bytes as Uint8Array);
  const end = all.length - CHECKSUM_BYTES;
  if (end < HEADER_BYTES) throw badSnapshot("too short to be a snapshot");
  const view = new DataView(all.buffer);
  checkKind(view.getUint32(0, true), kind);
  const version = view.getUint32(4, true);
  if (version < 1 || version > formatOf(kind))
    throw badSnapshot(`the snapshot is of format ${version}, and this release reads up to format ${formatOf(kind)}`);
  if (view.getUint32(end, true) !== checksum(all.subarray(0, end)))
    throw badSnapshot("the snapshot is damaged or cut short");

  return readingSnapshot(() => {
    const bodyAt = Math.min(HEADER_BYTES + view.getUint32(8, true), end);
    const description: unknown = JSON.parse(new TextDecoder().decode(all.subarray(HEADER_BYTES, bodyAt)));
    const known = ["policy", "decimals", "workers", ...(kind === QUEUE_SNAPSHOT ? ["totals"] : [])];
    const { policy, decimals, workers, totals } = checkFields(description, "", known);
    return {
      settings: { policy, decimals } as Settings,
      workers: checkList(workers, "workers", MAX_WORKERS),
      totals: kind === QUEUE_SNAPSHOT ? checkTotals(totals) : undefined,
      body: all.subarray(bodyAt, end),
    };
  });
}

/** Into an engine that is new, and has the snapshot's settings. */
export function loadSnapshot({ core, workerIds }: Channel, { workers, totals, body }: Contents): void {
  const namesWorkers = core.restoreBody(body, workers.length, totals !== undefined);
  for (const id of workers) workerIds.add(checkName(id, "id"), core.outbox.read());
  if (workerIds.addresses.size < workers.length) throw badSnapshot("a worker occurs twice");
  if (namesWorkers) core.names.bindWorkerIds(workerIds.addresses);
}
