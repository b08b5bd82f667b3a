import type { Dispatched, Goal, NameKind, Released, Strategy } from "../../assembly/protocol.js";
import type { POLICY_EXPORTS, Policy } from "./policies.js";

/** A record in the core's memory, such as a name or a worker. 0 is none. */
export type Address = number;

type PolicyExports = Record<(typeof POLICY_EXPORTS)[Policy], () => void>;

/** The functions of `assembly/index.ts`, where each says what it reads and writes. */
export interface CoreExports extends PolicyExports {
  memory: WebAssembly.Memory;

  start(): void;
  setDecimals(resource: Address, decimals: number): void;
  growInbox(written: number, extra: number): void;
  inboxAddress(): Address;
  inboxCapacity(): number;
  outboxAddress(): Address;
  outboxCapacity(): number;

  intern(kind: NameKind, text: Address): Address;
  internLabel(key: Address, text: Address, number: number): Address;
  bindWorkerId(text: Address, worker: Address): void;
  clearNameCache(): void;
  textOf(name: Address): Address;

  cacheShapeAt(word: number): Address;
  shapeCacheBytes(): number;
  clearShapeCache(): void;

  addWorker(slot: number, words: number): Address;
  updateWorker(worker: Address, words: number): void;
  removeWorker(worker: Address): void;
  slotOf(worker: Address): number;

  place(resident: Address): void;
  placeAllOptimized(count: number): void;
  placeGroup(count: number, strategy: Strategy, hasTopology: boolean): number;
  adopt(worker: Address): void;
  resize(lease: number): number;
  release(lease: number): Released;
  move(lease: number, worker: Address): number;
  planMoves(goal: Goal, count: number, maxMoves: number): number;
  holderOfId(word: number): number;

  beginBatch(count: number): void;
  placeTasks(count: number): number;
  placeRows(count: number, columns: number): number;
  commitBatch(): void;
  rollBackBatch(): void;
  releaseAll(count: number): number;

  describeWorker(worker: Address): void;
  listPlacements(worker: Address): number;
  describeLease(lease: number): number;
  describeTask(lease: number): number;
  describeTotals(): void;

  candidates(limit: number): number;
  startScoring(count: number, scoreBytes: number, mostRows: number): Address;
  scoreRows(matrix: Address, firstTask: number, rows: number): void;
  explain(): number;
  lookalike(name: Address): Address;

  save(withQueue: boolean): void;
  restore(workers: number, withQueue: boolean): number;

  attachQueue(reading: number, words: number): void;
  tellTime(reading: number): void;
  setTenant(): void;
  setWaitingPriority(submission: Address, priority: number): void;
  setHeldPriority(lease: number, priority: number): number;
  describeWait(reading: number, submission: Address): void;
  describeQueue(): void;

  countWaiting(): number;
  submit(reading: number, count: number, strategy: Strategy, hasTopology: boolean): Address;
  submissionOfId(): Address;
  cancel(submission: Address): void;
  listWaiting(): void;
  awaitsTime(): number;
  startNext(reading: number, sparedFrom: number): Dispatched;
  startOn(reading: number, worker: Address): Dispatched;

  startPlan(): Address;
  addPlanType(problem: Address, worker: Address, cost: number, most: number): void;
  plan(problem: Address, count: number): number;

  sendToBack(worker: Address): void;
  sumAmounts(count: number): number;
}
