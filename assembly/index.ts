// What the core does. Only the bindings call these; `bindings/core/exports.ts` types them.

export { lookalike } from "./match/explain";
export { intern } from "./pool/intern";
export { pinLabel as internLabel } from "./pool/label";
export { unpinNames } from "./pool/names";
export { sendToBack, sumAmounts } from "./wire/compat-calls";
export { describeTask, describeTotals } from "./wire/describe-calls";
export { growInbox, newText as __new } from "./wire/inbox";
export { addPlanType, plan } from "./wire/plan-calls";
export { candidates, explain, scoreRow, startScoring } from "./wire/query-calls";
export { attachQueue, closeId, closeLine, joinLine, nextStart, openId, setTurn, startLine } from "./wire/queue-calls";
export {
  bindPin,
  inboxAddress,
  inboxCapacity,
  outboxAddress,
  outboxCapacity,
  setDecimals,
  start,
  textLength,
  textOf,
} from "./wire/setup";
export { restore, save } from "./wire/snapshot-calls";
export {
  adopt,
  describeLease,
  holderOfId,
  place,
  placeAll,
  placeAllOptimized,
  placeGroup,
  release,
  resize,
} from "./wire/task-calls";
export { addWorker, describeWorker, listPlacements, removeWorker, slotOf, updateWorker } from "./wire/worker-calls";
