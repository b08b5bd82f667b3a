// What the core does, beside each policy's own export. Only the bindings call these, and
// `bindings/core/exports.ts` types them.

export { intern } from "./ledger/intern";
export { sendToBack } from "./match/changes";
export { lookalike } from "./match/cohorts/poll";
export { cacheLabel as internLabel } from "./model/label";
export { clearNameCache } from "./model/names";
export { beginBatch, commitBatch, placeRows, placeTasks, releaseAll, rollBackBatch } from "./wire/bulk-calls";
export { sumAmounts } from "./wire/compat-calls";
export { describeLease, describeTask, describeTotals, describeWorker, listPlacements } from "./wire/describe-calls";
export { growInbox, newText as __new } from "./wire/inbox";
export { move, planMoves } from "./wire/move-calls";
export {
  attachQueue,
  describeQueue,
  describeWait,
  setHeldPriority,
  setTenant,
  setWaitingPriority,
  tellTime,
} from "./wire/operator-calls";
export { addPlanType, plan, startPlan } from "./wire/plan-calls";
export { candidates, explain, scoreRows, startScoring } from "./wire/query-calls";
export {
  awaitsTime,
  cancel,
  countWaiting,
  listWaiting,
  startNext,
  startOn,
  submissionOfId,
  submit,
} from "./wire/queue-calls";
export {
  bindWorkerId,
  cacheShapeAt,
  clearShapeCache,
  inboxAddress,
  inboxCapacity,
  outboxAddress,
  outboxCapacity,
  setDecimals,
  shapeCacheBytes,
  start,
  textOf,
} from "./wire/setup";
export { restore, save } from "./wire/snapshot-calls";
export { adopt, holderOfId, place, placeAllOptimized, placeGroup, release, resize } from "./wire/task-calls";
export { addWorker, removeWorker, slotOf, updateWorker } from "./wire/worker-calls";
