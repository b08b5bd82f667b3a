import { WorkerField } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { checkBoolean, checkCount, type Fields } from "./check.js";
import { writeLabels, writeTaints } from "./encode-labels.js";
import { writeCapacities } from "./encode-resources.js";

export const CHANGE_FIELDS = ["resources", "labels", "taints", "maxTasks", "draining"];
export const WORKER_FIELDS = ["id", ...CHANGE_FIELDS];

/** Checks a worker's fields, and adds them to the message. */
export function writeWorker(core: Core, worker: Fields): void {
  const inbox = core.inbox;
  const { resources, labels, taints, maxTasks, draining } = worker;
  if (resources !== undefined) {
    inbox.write(WorkerField.Resources);
    writeCapacities(core, resources);
  }
  if (labels !== undefined) {
    inbox.write(WorkerField.Labels);
    writeLabels(core, labels);
  }
  if (taints !== undefined) {
    inbox.write(WorkerField.Taints);
    writeTaints(core, taints);
  }
  if (maxTasks !== undefined) {
    inbox.write(WorkerField.MaxTasks);
    inbox.write(checkCount(maxTasks, "maxTasks"));
  }
  if (draining !== undefined) {
    inbox.write(WorkerField.Draining);
    inbox.write(Number(checkBoolean(draining, "draining")));
  }
}
