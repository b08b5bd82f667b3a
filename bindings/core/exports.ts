import type { NameKind, PolicyId, Strategy } from "../../assembly/protocol.js";

/** A record in the core's memory: a name, or a worker. 0 is none. */
export type Address = number;

/** The functions of `assembly/index.ts`, where each says what it reads and writes. */
export interface CoreExports {
  memory: WebAssembly.Memory;

  start(policy: PolicyId): void;
  setDecimals(resource: Address, decimals: number): void;
  growInbox(written: number, extra: number): void;
  inboxAddress(): Address;
  inboxCapacity(): number;
  outboxAddress(): Address;
  outboxCapacity(): number;

  intern(kind: NameKind, text: Address): Address;
  bindPin(text: Address, worker: Address): void;
  internLabel(key: Address, text: Address, number: number): Address;
  unpinNames(): void;
  textOf(name: Address): Address;
  textLength(name: Address): number;

  addWorker(slot: number, words: number): Address;
  updateWorker(worker: Address, words: number): void;
  removeWorker(worker: Address): void;
  slotOf(worker: Address): number;
  describeWorker(worker: Address): void;
  listPlacements(worker: Address): number;

  place(): void;
  placeAll(count: number): void;
  placeAllOptimized(count: number): void;
  placeGroup(count: number, strategy: Strategy): number;
  adopt(worker: Address): void;
  resize(lease: number): void;
  release(lease: number): number;
  describeLease(lease: number): void;
  describeTask(lease: number): number;
  describeTotals(): void;
  holderOfId(at: number): number;

  candidates(limit: number): number;
  startScoring(count: number): void;
  scoreRow(task: number): void;
  explain(): number;
  lookalike(name: Address): Address;

  save(): void;
  restore(workers: number): void;

  attachQueue(patience: number, preempts: boolean): void;
  joinLine(slot: number, turn: number): Address;
  openId(at: number, ticket: number): Address;
  closeId(id: Address): void;
  setTurn(line: Address, turn: number): void;
  closeLine(line: Address): void;
  nextStart(): void;
  startLine(line: Address, nextTurn: number): void;

  addPlanType(worker: Address, cost: number, most: number): void;
  plan(count: number): number;

  sendToBack(worker: Address): void;
  sumAmounts(count: number): number;
}
