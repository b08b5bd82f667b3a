// npm run bench:moves -- DATA_FOLDER [--quick] [POOL]...
// docs/moves.md says what the folder has. Each plan is carried out with `move`, and measured on the engine afterwards.

import type { Engine, MoveGoal } from "taskfit";
import { imbalanceOf } from "../../apps/analysis/usage.js";
import { formatCount, formatTable } from "../../apps/support/format.js";
import { consolidateLikeKarpenter } from "./karpenter.js";
import { engineOf, idleCost, type Pool, readPool, repeated } from "./pools.js";

const NO_LIMIT = Number.POSITIVE_INFINITY;
const SCALE = 10;

/**
 * `recorded` is the cost emptied by a separate rewriting of Karpenter's rule, and the better of the two is the rival.
 * `bound` is from a relaxation solved by HiGHS.
 */
type Case = [pool: string, maxMoves: number, recorded: number, bound: number];

const CONSOLIDATIONS: Case[] = [
  ["spread", 113, 703_512, 703_752],
  ["spread", 565, 2_289_832, 2_307_368],
  ["spread", NO_LIMIT, 4_886_008, 5_304_104],
  ["packed", 546, 2_458_180, 2_480_488],
  ["packed", NO_LIMIT, 4_144_340, 4_492_940],
  ["full", 722, 77, 108],
];
const BALANCINGS: [string, number][] = [["uneven", 546]];

interface Outcome {
  before: number;
  after: number;
  moves: number;
  seconds: number;
}

function carryOut(pool: Pool, goal: MoveGoal, maxMoves: number, measure: (engine: Engine) => number): Outcome {
  const engine = engineOf(pool);
  const before = measure(engine);
  const start = process.cpuUsage();
  const { moves } = engine.planMoves({ ...goal, maxMoves });
  const { user, system } = process.cpuUsage(start);
  for (const { lease, to, devices } of moves) {
    if (!engine.move(lease, to, devices)) throw new Error(`lease ${lease} could not move to ${to}`);
  }
  return { before, after: measure(engine), moves: moves.length, seconds: (user + system) / 1e6 };
}

function timeCells(pool: Pool, goal: MoveGoal, maxMoves: number, { seconds }: Outcome): string[] {
  if (!scales) return [seconds.toFixed(2), ""];
  const large = carryOut(repeated(pool, SCALE), goal, maxMoves * SCALE, () => 0);
  return [seconds.toFixed(2), `${(large.seconds / seconds).toFixed(1)}x`];
}

function titleOf(name: string, maxMoves: number): string {
  return `${name}, ${maxMoves === NO_LIMIT ? "no limit" : maxMoves}`;
}

function consolidationRow([name, maxMoves, recorded, bound]: Case): string[] {
  const pool = readPool(folder as string, name);
  const goal: MoveGoal = { goal: "consolidate", cost: "cost" };
  const outcome = carryOut(pool, goal, maxMoves, idleCost);
  const emptied = outcome.after - outcome.before;
  const rival = idleCost(consolidateLikeKarpenter(pool, maxMoves).engine) - outcome.before;
  const shares = [Math.max(rival, recorded), bound].map((other) => `${((100 * emptied) / other).toFixed(2)}%`);
  const counts = [emptied, outcome.moves, rival, recorded, bound].map((count) => formatCount(count));
  return [titleOf(name, maxMoves), ...counts, ...shares, ...timeCells(pool, goal, maxMoves, outcome)];
}

function balanceRow([name, maxMoves]: [string, number]): string[] {
  const pool = readPool(folder as string, name);
  const goal: MoveGoal = { goal: "balance" };
  const outcome = carryOut(pool, goal, maxMoves, (engine) => imbalanceOf(engine.workers()));
  const figures = [outcome.before.toFixed(4), outcome.after.toFixed(4), formatCount(outcome.moves)];
  return [titleOf(name, maxMoves), ...figures, ...timeCells(pool, goal, maxMoves, outcome)];
}

const given = process.argv.slice(2);
const scales = !given.includes("--quick");
const [folder, ...chosen] = given.filter((word) => word !== "--quick");
if (folder === undefined) {
  console.error("Usage: npm run bench:moves -- DATA_FOLDER [--quick] [spread | packed | full | uneven]...");
  process.exit(2);
}
const isChosen = ([name]: [string, ...number[]]): boolean => chosen.length === 0 || chosen.includes(name);
const timeTitles = ["CPU s", `${SCALE}x the pool`];
const titles = [
  "consolidate",
  "cost emptied",
  "moves",
  "Karpenter's rule",
  "recorded",
  "bound",
  "of the rival",
  "of the bound",
];
console.log(`${formatTable([[...titles, ...timeTitles], ...CONSOLIDATIONS.filter(isChosen).map(consolidationRow)])}\n`);
console.log(
  formatTable([["balance", "before", "after", "moves", ...timeTitles], ...BALANCINGS.filter(isChosen).map(balanceRow)]),
);
