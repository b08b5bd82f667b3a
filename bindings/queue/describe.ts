// The core's answers to an operator's questions, in words.

import { WaitReason } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { show } from "../core/errors.js";
import type { Channel } from "../engine/channel.js";
import { setEntry } from "../engine/records.js";
import type { RunningTotals } from "../engine/snapshot.js";
import type { Placement } from "../engine/types.js";
import type { QueueStats, WaitStatus } from "./types.js";

type Wording = [reason: WaitStatus["reason"], message: string];

function wordingOf(reason: WaitReason, quota: string): Wording {
  const wordings: Record<WaitReason, Wording> = {
    [WaitReason.Ready]: ["ready", "It can start now, unless a task before it takes the room."],
    [WaitReason.Busy]: ["busy", "The workers that could take it are busy."],
    [WaitReason.Holding]: ["busy", "The workers that could take it are busy, and room is being held for it."],
    [WaitReason.Quota]: ["quota", `Too little is left of ${quota}.`],
    [WaitReason.HeldRoom]: ["held-room", "The room that it needs is held for a task before it."],
    [WaitReason.Handover]: ["handover", "It starts when the tasks that were evicted for it have been released."],
    [WaitReason.NoWorker]: ["infeasible", "The present workers could not take it, even if they ran nothing."],
    [WaitReason.BeyondQuota]: ["infeasible", `It needs more than the whole of ${quota}.`],
  };
  return wordings[reason];
}

function waitsFor({ task, lease, worker }: Placement): string {
  return ` It waits for ${task === undefined ? `lease ${lease}` : show(task)} on ${show(worker)} to end.`;
}

export function readStatus(channel: Channel): WaitStatus {
  const { outbox, names } = channel.core;
  const position = outbox.read();
  const waited = outbox.read();
  const code: WaitReason = outbox.read();
  const expectedStart = outbox.read();
  const tenant = names.textOf(outbox.read());
  const resource = outbox.read();
  const quota = `its quota of ${resource === 0 ? "" : show(names.textOf(resource))}`;
  const [reason, cause] = wordingOf(code, tenant === "" ? quota : `${quota}, as tenant ${show(tenant)}`);
  const message = outbox.read() === 1 ? cause + waitsFor(channel.readNamedPlacement()) : cause;
  const status: WaitStatus = { position, waited, reason, message };
  return Number.isNaN(expectedStart) ? status : { ...status, expectedStart };
}

function readTenant({ outbox, names }: Core): QueueStats["tenants"][string] {
  const tenant = { waiting: outbox.read(), running: outbox.read(), share: outbox.read(), used: {} };
  for (let id = outbox.read(); id !== 0; id = outbox.read()) setEntry(tenant.used, names.textOf(id), outbox.read());
  return tenant;
}

/** The tenants are in the order of their names. */
export function readStats(core: Core, totals: RunningTotals): QueueStats {
  const { outbox, names } = core;
  const counts = { waiting: outbox.read(), running: outbox.read() };
  const tenants: [string, QueueStats["tenants"][string]][] = [];
  for (let id = outbox.read(); id !== 0; id = outbox.read()) tenants.push([names.textOf(id), readTenant(core)]);
  return { ...counts, ...totals, tenants: Object.fromEntries(tenants.sort(([a], [b]) => (a < b ? -1 : 1))) };
}
