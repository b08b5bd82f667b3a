// `move` and `planMoves`.

import { Goal, MAX_GROUP, MAX_LEASES, MAX_WORKERS } from "../../assembly/protocol.js";
import { fieldOf } from "../core/errors.js";
import type { Channel } from "./channel.js";
import { checkChoice, checkCount, checkFields, checkList, checkName, checkObject } from "./check.js";
import { keyOf } from "./encode-labels.js";
import { writeNamedDevices } from "./encode-resources.js";
import type { Move, Placement } from "./types.js";

/** Each goal, and the field that it has of its own. */
const GOALS = new Map<string, [Goal, ...string[]]>([
  ["drain", [Goal.Drain, "workers"]],
  ["fit", [Goal.Fit, "tasks"]],
  ["consolidate", [Goal.Consolidate, "cost"]],
  ["balance", [Goal.Balance]],
]);

export function move(channel: Channel, leaseOrId: unknown, worker: unknown, devices: unknown): Placement | null {
  const { core, workerIds } = channel;
  const lease = channel.leaseOf(leaseOrId);
  // Device numbers mean nothing without their worker.
  const address = worker === undefined && devices === undefined ? 0 : workerIds.require(worker, "worker");
  core.compose(() => writeNamedDevices(core, devices));
  channel.observer?.changed();
  return core.calls.move(lease, address) ? channel.readNamedPlacement() : null;
}

/** Writes what the goal names: workers, tasks or a label's key. Returns how many. */
function writeSubjects(channel: Channel, goal: Goal, subjects: unknown): number {
  const { core, workerIds } = channel;
  if (goal === Goal.Drain) {
    return checkList(subjects, "workers", MAX_WORKERS).map((id, index) =>
      core.inbox.write(workerIds.require(id, fieldOf("workers", index))),
    ).length;
  }
  if (goal === Goal.Fit)
    return checkList(subjects, "tasks", MAX_GROUP).map((task, index) => channel.append(task, index)).length;
  core.inbox.write(subjects === undefined ? 0 : keyOf(core, checkName(subjects, "cost"), "").id);
  return 1;
}

export function planMoves(channel: Channel, options: unknown): { moves: Move[]; emptied: string[] } {
  const core = channel.core;
  const [goal, ...own] = checkChoice(checkObject(options, "options").goal, "goal", GOALS);
  const fields = checkFields(options, "", ["goal", "maxMoves", ...own]);
  const { maxMoves = MAX_LEASES } = fields;
  const most = Math.min(checkCount(maxMoves, "maxMoves"), MAX_LEASES);
  const subjects = own[0] && fields[own[0]];
  const count = core.compose(() => writeSubjects(channel, goal, subjects));
  const emptied = new Set<string>();
  const moves = Array.from({ length: core.calls.planMoves(goal, count, most) }, (): Move => {
    const from = channel.workerIds.idAt(core.outbox.read());
    if (core.outbox.read()) emptied.add(from);
    const { worker: to, ...rest } = channel.readNamedPlacement();
    return { ...rest, from, to };
  });
  return { moves, emptied: [...channel.workerIds.addresses.keys()].filter((id) => emptied.has(id)) };
}
