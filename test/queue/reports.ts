// What `status` and `stats` say, held against the naive model.

import assert from "node:assert/strict";
import { number } from "../model/rules.js";
import { idsOf, tenantOf } from "./roster.js";

const isPlain = ({ weight, quotas }) => weight === 1 && quotas.length === 0;

function tenantStats(roster, tenant, reportedShare) {
  const held = roster.held(({ task }) => tenantOf(task) === tenant);
  const names = new Set(held.flatMap(({ holdings }) => [...holdings.keys()]));
  const share = roster.shareOf(tenant, 1);
  return {
    waiting: roster.waiting.filter((entry) => entry.tenant === tenant).flatMap(({ tasks }) => tasks).length,
    running: held.length,
    share: Math.abs(share - reportedShare) < 1e-9 ? reportedShare : share,
    used: Object.fromEntries([...names].map((name) => [name, number(roster.used(tenant, name))])),
  };
}

export function checkStats(roster, stats) {
  const running = roster.held().map(({ task }) => tenantOf(task));
  const listed = [...roster.terms.keys()].filter(
    (name) => !isPlain(roster.termsOf(name)) || !isPlain(roster.termsOf()),
  );
  const names = new Set([...listed, ...roster.waiting.map(({ tenant }) => tenant), ...running]);
  const tenants = [...names].map((name) => [name, tenantStats(roster, name, stats.tenants[name]?.share)]);
  const counts = { waiting: roster.pending.length, running: running.length, ...roster.totals };
  assert.deepEqual(stats, { ...counts, tenants: Object.fromEntries(tenants) });
}

/** For each reason, whether it may be given. */
const REASONS = {
  ready: (prospects, entry) => prospects.canStart({ ...entry, hasAskedForRoom: false }) || hasSkew(entry),
  busy: (prospects, entry) => !prospects.fits(entry) && (prospects.isFeasible(entry) || hasSkew(entry)),
  quota: (prospects, entry) => !prospects.fits(entry) && prospects.hasQuota(entry),
  "held-room": (prospects, entry) => prospects.fits(entry) && prospects.rivalsOf(entry).length > 0,
  handover: (_prospects, entry) => entry.hasAskedForRoom,
  infeasible: (prospects, entry) => !prospects.isFeasible(entry),
};

/** Under a limit on skew, a task may fit where it would not if others had gone. */
const hasSkew = ({ tasks }) => JSON.stringify(tasks).includes("maxSkew");

function checkPosition(roster, entry, position) {
  const isAhead = roster.order();
  const least = roster.waiting.filter((other) => isAhead(other, entry)).length;
  const most = roster.waiting.filter((other) => !isAhead(entry, other)).length - 1;
  assert(position >= least && position <= most, `${idsOf(entry)} is not at position ${position}`);
}

export function checkStatus({ roster, prospects, conditions }, entry, status) {
  const { position, waited, reason } = status;
  checkPosition(roster, entry, position);
  assert(conditions.hasSoundClock ? waited === conditions.now - entry.submittedAt : waited >= 0 && waited < Infinity);
  assert(conditions.hasDurations || !("expectedStart" in status));
  if (!prospects.isSearchComplete(entry)) return;
  assert(REASONS[reason](prospects, entry), `${idsOf(entry)} is not "${reason}"`);
  assert(reason === "ready" || !prospects.canStart(entry, prospects.unclaimed(entry)), `${idsOf(entry)} is ready`);
}
