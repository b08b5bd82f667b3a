// Held room must not stop the pool, and no task that could start may wait without bound.

import assert from "node:assert/strict";
import { distinct } from "./judge.js";
import { CLOCKS } from "./mix.js";
import { groupsOf } from "./prospects.js";
import { idsOf, tenantOf } from "./roster.js";

/** As in assembly/queue/long-lived.ts. */
const PASSES_PER_OUTLIVED = 30;
const AGES = 1e6;
const MOST_RUNNING = 40;

const willEnd = ({ endsAt, isEvicted }) => endsAt < Infinity || isEvicted;

/** How many later tasks it has outlived on its worker, or under a limit that it shares with the holder, if that is fewer. */
function fewestOutlived(prospects, held, holder) {
  const groups = groupsOf([held.task]).filter((group) => groupsOf(holder.tasks).includes(group));
  const sharesQuota = prospects.hasQuota(holder) && holder.tenant === tenantOf(held.task);
  const fellowships = [
    ({ worker, lease }) => worker === held.worker && lease > (held.movedAfter ?? 0),
    ...(sharesQuota ? [({ task }) => tenantOf(task) === holder.tenant] : []),
    ...groups.map((group) => (ended) => groupsOf([ended.task]).includes(group)),
  ];
  return Math.min(...fellowships.map((isFellow) => held.outlived.filter(isFellow).length));
}

/** Whether `status` says that it waits for a task that nothing yet tells from one that will end. */
function waitsInGoodFaith(run, holder) {
  const [, id] = /It waits for "(.+?)"/.exec(run.queue.status(holder.tasks[0].id).message) ?? [];
  const awaited = id && run.model.find(id);
  if (!awaited) return false;
  // On a clock that has stopped, no time is being lost.
  if (awaited.task.duration !== undefined) return awaited.task.duration < Infinity && !run.keepsTime;
  return fewestOutlived(run.judge.prospects, awaited, holder) < 1 + Math.floor(holder.passes / PASSES_PER_OUTLIVED);
}

/** For a pool in which nothing will end. Returns whether it has stopped with an excuse. */
function checkStandstill(run) {
  const { prospects } = run.judge;
  const stuck = distinct(run.roster.waiting).filter((entry) =>
    prospects.canStart({ ...entry, hasAskedForRoom: false }),
  );
  for (const entry of stuck) {
    const isExcuse = (rival) => (run.options.patience === 0 ? run.model.leases.size > 0 : waitsInGoodFaith(run, rival));
    const workers = prospects.unclaimed(entry, prospects.rivalsOf(entry).filter(isExcuse));
    assert(
      !prospects.canStart({ ...entry, hasAskedForRoom: false }, workers),
      `${idsOf(entry)} could start, and never will`,
    );
  }
  return stuck.length > 0 && run.options.patience !== 0;
}

/** Lets every duration run out, if the clock allows. Returns whether anything that will end has started. */
async function waitForAges(run) {
  for (let round = 1; round <= 4 && run.roster.held(willEnd).length === 0; round++) {
    const lastLease = run.model.lastLease;
    run.advance(AGES * round + run.now * 2);
    await run.dispatch();
    if (run.model.lastLease > lastLease) round = 0;
  }
  return run.roster.held(willEnd).length > 0;
}

/** Arrivals have stopped. The clock is mended, and every task ends but those that never do. */
export async function drain(run) {
  if (!run.hasSoundClock) run.clock = (time) => CLOCKS.sound(time);
  run.keepsTime = true;
  do {
    for (let left = run.roster.held(willEnd); left.length > 0; left = run.roster.held(willEnd)) {
      run.advance(1);
      run.finish(run.random.pick(left));
      await run.dispatch();
    }
  } while (await waitForAges(run));
  run.judge.count("drainsBesideEndlessTasks", run.model.leases.size > 0);
  run.judge.count("excusedStandstills", checkStandstill(run));
  for (const id of run.roster.pending) run.cancel(id);
}

/** Keeps two tasks of each kind waiting, unless the pool seems to have no end. */
function refill(run, kinds) {
  if (run.model.leases.size > MOST_RUNNING) return;
  for (const kind of kinds) {
    while (kind.ids.length < 2 || !run.roster.find(kind.ids.at(-2))) {
      const task = run.task(kind.standing, kind.shape);
      kind.ids.push(task.id);
      run.submit(task);
    }
  }
}

async function tick(run, kinds) {
  run.advance(1);
  refill(run, kinds);
  await run.dispatch();
  for (const held of run.roster.held(({ endsAt, isEvicted }) => endsAt <= run.now || isEvicted)) {
    if (!run.model.find(held.lease)) continue;
    run.finish(held);
    refill(run, kinds);
    await run.dispatch();
  }
}

/** The tasks that never end are all there from the start, and have a tenant of their own, so that they raise no share. */
function addEndlessTasks(run) {
  const count = run.options.patience === 0 ? 0 : run.random.pick([0, 0, 1, 3]);
  run.endlessOdds = 1;
  for (let i = 0; i < count; i++) run.startDirectly("place", run.task({ priority: 0, tenant: "services" }));
  run.endlessOdds = 0;
}

function submitWatched(run) {
  for (let left = run.random.between(1, 4); left > 0; left--) {
    const standing = { ...run.standing(), priority: 0 };
    if (run.random.chance(0.4)) run.submitGroup(...run.gang(standing));
    else run.submit(run.task(standing, shapeWith(run, [3, 4, 4, 5, 6])));
  }
  const { prospects } = run.judge;
  const mortal = run.roster.held(willEnd);
  return run.roster.waiting.filter((entry) => entry.priority === 0 && prospects.fitsWithout(mortal, entry));
}

/** Tasks of no higher priority keep coming. All that wait at one moment, and fit beside the endless tasks, must start. */
export async function stream(run, workers, mostTicks) {
  const { random } = run;
  run.options.patience = run.options.patience === Infinity ? undefined : run.options.patience;
  run.priorities = random.pick([[0], [0, 0, -1]]);
  run.endlessOdds = 0;
  run.keepsTime = run.hasSoundClock;
  run.open(workers);
  addEndlessTasks(run);
  const kind = () => ({ standing: run.standing(), shape: shapeWith(run, [1, 1, 2, 3]), ids: [] });
  const kinds = Array.from({ length: random.between(1, 4) }, kind);
  for (let left = random.between(0, 20); left > 0; left--) await tick(run, kinds);
  const watched = submitWatched(run);
  const starving = () => watched.filter((entry) => run.roster.waiting.includes(entry));
  for (let ticks = 0; starving().length > 0; ticks++) {
    assert(
      ticks < mostTicks * (run.options.order === "shortest" ? 5 : 1),
      `${starving().map(idsOf).join(" and ")} starved`,
    );
    // Under "shortest", a long task stands back for many times the mean duration.
    if (ticks === 100 && run.options.order === "shortest") run.advance(AGES);
    const lastLease = run.model.lastLease;
    await tick(run, kinds);
    if (run.model.lastLease > lastLease || run.roster.held(willEnd).length > 0 || (await waitForAges(run))) continue;
    if (checkStandstill(run)) return run.judge.count("excusedStandstills");
  }
  run.judge.count("watchedStarts", watched.length);
}

function shapeWith(run, amountsOfCpu) {
  const { world, random } = run;
  return run.likelyToFit(() => ({
    ...world.shape(),
    resources: { ...world.demands(), CPU: random.pick(amountsOfCpu) },
  }));
}
