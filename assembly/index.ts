// What the core does. Only the bindings call these; `bindings/core/exports.ts` types them.

export { unpinNames } from "./pool/names";
export { sendToBack, sumAmounts } from "./wire/compat-calls";
export { growInbox, newText as __new } from "./wire/inbox";
export { candidates, scoreRow } from "./wire/query-calls";
export {
  inboxAddress,
  inboxCapacity,
  internKey,
  internLabel,
  internResource,
  outboxAddress,
  outboxCapacity,
  setDecimals,
  start,
  textLength,
  textOf,
} from "./wire/setup";
export { adopt, describeLease, leaseOfId, place, placeAll, release, resize } from "./wire/task-calls";
export { addWorker, describeWorker, listPlacements, removeWorker, slotOf, updateWorker } from "./wire/worker-calls";
