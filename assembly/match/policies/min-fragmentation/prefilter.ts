// The search: a pass over the sketches, which asks only the workers that may fit and may clear the bar.
// It only ever lets too much through, so the answer is the one that scoring every worker gives.
//
// A score is the charge for the room taken, plus the rise in waste. The bar, less that charge, plus what is stranded
// already, is a worker's allowance: neither of the two forecasts may end further than that above today's leftover.

import { fitsSupply } from "../../../ledger/room";
import { Worker } from "../../../ledger/worker";
import { workers } from "../../../ledger/workers";
import { Demand } from "../../../model/demand";
import { Selector } from "../../../model/selector";
import { zeroedScratch } from "../../../support/scratch";
import { Decision } from "../../decision";
import { hasRoomAndIsAllowed } from "../../fit";
import { scoreOf } from "../../policy";
import { Shortlist } from "../../shortlist";
import { isDrawn, MOST_STEPS, roundedDown, roundedUp } from "./draw";
import { focusSupply, forecast } from "./forecast";
import { amountOf, MAX_TRACKED } from "./history";
import { bitsOfClause } from "./prices";
import { leftoverChange, MOST_WASTE, POINTS_PER_STEP, WasteScorer, ZERO } from "./score";
import {
  FIGURES,
  Figure,
  firstPage,
  LEAST_SUPPORTS,
  nextPage,
  Page,
  REQUEST_RELIEF,
  reliefFor,
  SKETCHES_PER_PAGE,
  Sketch,
} from "./sketch";

/** Covers the rounding of the exact score's own arithmetic, in steps. */
const SCORE_ERROR = 1e-6;

/** For each sketch of a page, the least that the task would leave of any support past the first two. */
const leftOfOthers = memory.data(SKETCHES_PER_PAGE * sizeof<f32>(), 16);

/** One task in the sketches' terms, each figure rounded in the workers' favour. What it takes of each support follows. */
@unmanaged
class Prefilter {
  decision: Decision;
  wanted: Demand | null;
  /** A worker must have one of these bits, unless there are none. */
  labels: u32;
  reach: f32;
  /** How many steps of the focus it takes. That can depend on the size of the devices. */
  leastTaken: f32;
  mostTaken: f32;
  /** Which relief applies, and how many times over. */
  relief: Figure;
  reliefs: f32;
  /** No worker on an earlier page has the reach. */
  firstPage: Page | null;
  /** The highest score, in steps, that clears the bar: for a worker that would win a tie, and for one that would lose it. */
  barIfEarlier: f32;
  barIfLater: f32;

  /** @inline */
  takenOf(support: i32): f32 {
    return load<f32>(changetype<usize>(this) + <usize>support * sizeof<f32>(), offsetof<Prefilter>());
  }

  setTakenOf(support: i32, steps: f32): void {
    store<f32>(changetype<usize>(this) + <usize>support * sizeof<f32>(), steps, offsetof<Prefilter>());
  }
}

/** @inline */
function barInSteps(points: f64): f32 {
  const steps = points / POINTS_PER_STEP + SCORE_ERROR;
  return steps < MOST_STEPS ? roundedUp(steps) : Infinity;
}

function readBar(prefilter: Prefilter): void {
  const points = <f64>(prefilter.decision.barScore - ZERO);
  prefilter.barIfEarlier = barInSteps(points + 0.5);
  prefilter.barIfLater = barInSteps(points - 0.5);
}

function bitsOfSelector(selector: Selector): u32 {
  let bits: u32 = 0;
  for (let t = 0; t < selector.length; t++) {
    const clauses = selector.at(t).clauses;
    let ofTerm: u32 = 0;
    for (let c = 0; c < clauses.length && !ofTerm; c++) ofTerm = bitsOfClause(clauses.at(c));
    if (!ofTerm) return 0;
    bits |= ofTerm;
  }
  return bits;
}

function describeFocus(prefilter: Prefilter, demand: Demand): void {
  const resource = demand.resource;
  const isWhole = resource.deviceHolders > 0 && (demand.amount === 0 || demand.amount >= resource.largestDevice);
  const areAllUnits = resource.unitDeviceHolders === resource.deviceHolders;
  const unitsSpanned = resource.unitDeviceHolders > 0 ? demand.amount / resource.unit : 0;
  const reach = demand.devices === 0 || (isWhole && areAllUnits) ? demand.leastTotal : demand.amount;
  prefilter.reach = <f32>reach;
  prefilter.firstPage = firstPage(reach);
  prefilter.leastTaken = roundedDown(<f64>demand.leastTotal * forecast.stepsPerUnit);
  prefilter.mostTaken = roundedUp(amountOf(demand) * forecast.stepsPerUnit);
  prefilter.relief = isWhole ? Figure.WholeRelief : reliefFor(demand);
  prefilter.reliefs = isWhole ? <f32>max(max(demand.devices, unitsSpanned), 1) : 1;
}

function prefilterFor(decision: Decision): Prefilter {
  const prefilter = changetype<Prefilter>(zeroedScratch(offsetof<Prefilter>() + MAX_TRACKED * sizeof<f32>()));
  const scorer = changetype<WasteScorer>(decision.scorer);
  const selector = decision.shape.selector;
  const wanted = scorer.wanted;
  prefilter.decision = decision;
  prefilter.wanted = wanted;
  prefilter.labels = selector ? bitsOfSelector(selector) : 0;
  prefilter.reach = -1;
  prefilter.firstPage = firstPage(0);
  prefilter.relief = Figure.WholeRelief;
  if (wanted) describeFocus(prefilter, wanted);
  for (let i = 0; i < forecast.supportCount; i++) {
    prefilter.setTakenOf(i, roundedDown(scorer.takenOf(i) * forecast.support(i).stepsPerUnit));
  }
  clearLeftOfOthers();
  readBar(prefilter);
  return prefilter;
}

/** The sketches of a page, one bit each. */
type SketchSet = u32;

/** The allowances on the page that was sifted last. */
const allowances = memory.data(SKETCHES_PER_PAGE * sizeof<f32>(), 16);

/** @inline */
function allowanceAddress(position: i32): usize {
  return allowances + <usize>position * sizeof<f32>();
}

/** @inline */
function withLabels(page: Page, bits: u32): SketchSet {
  let lacking: SketchSet = 0;
  for (let i = 0; i < page.count; i += 4) {
    const shared = v128.and(page.at(i).four(Figure.Labels), i32x4.splat(bits));
    lacking |= i32x4.bitmask(i32x4.eq(shared, i32x4.splat(0))) << i;
  }
  return ~lacking;
}

/** @inline */
function hasEarlier(page: Page, order: u32): bool {
  let earliest = i32x4.splat(order);
  for (let i = 0, count = page.count; i < count; i += 4)
    earliest = i32x4.min_u(earliest, page.at(i).four(Figure.Order));
  return v128.any_true(i32x4.ne(earliest, i32x4.splat(order)));
}

function clearLeftOfOthers(): void {
  for (let i = 0; i < SKETCHES_PER_PAGE; i += 4)
    v128.store(<usize>i * sizeof<f32>(), f32x4.splat(Infinity), leftOfOthers);
}

function findLeftOfOthers(prefilter: Prefilter, page: Page): void {
  for (let i = 0; i < page.count; i += 4) {
    let left = f32x4.splat(Infinity);
    for (let s = LEAST_SUPPORTS; s < forecast.supportCount; s++) {
      left = f32x4.pmin(left, supportLeft(page.at(i), s, f32x4.splat(prefilter.takenOf(s))));
    }
    v128.store(<usize>i * sizeof<f32>(), left, leftOfOthers);
  }
}

/** Leaves out the sketches that are short of room, or over their allowance. A NaN rules out nothing. */
function sift(prefilter: Prefilter, page: Page): SketchSet {
  if (forecast.supportCount > LEAST_SUPPORTS) findLeftOfOthers(prefilter, page);
  // The hottest loop of the policy. V8 would move a plain `splat` into it, but leaves one that loads where it stands.
  const task = changetype<usize>(prefilter);
  const barOrder = v128.load32_splat(changetype<usize>(prefilter.decision), offsetof<Decision>("barOrder"));
  const barIfEarlier = v128.load32_splat(task, offsetof<Prefilter>("barIfEarlier"));
  const barIfLater = v128.load32_splat(task, offsetof<Prefilter>("barIfLater"));
  const reach = v128.load32_splat(task, offsetof<Prefilter>("reach"));
  const leastTaken = v128.load32_splat(task, offsetof<Prefilter>("leastTaken"));
  const mostTaken = v128.load32_splat(task, offsetof<Prefilter>("mostTaken"));
  const reliefs = v128.load32_splat(task, offsetof<Prefilter>("reliefs"));
  const takenOfFirst = v128.load32_splat(task, offsetof<Prefilter>());
  const takenOfSecond = v128.load32_splat(task, offsetof<Prefilter>() + sizeof<f32>());
  const relief = prefilter.relief;
  const count = page.count;
  let passing: SketchSet = 0;
  for (let i = 0; i < count; i += 4) {
    const sketch = page.at(i);
    const bar = v128.bitselect(barIfEarlier, barIfLater, i32x4.le_u(sketch.four(Figure.Order), barOrder));
    const charge = f32x4.mul(sketch.four(Figure.Price), leastTaken);
    const allowance = f32x4.sub(f32x4.add(bar, sketch.four(Figure.Stranded)), charge);
    let supported = f32x4.pmin(supportLeft(sketch, 0, takenOfFirst), supportLeft(sketch, 1, takenOfSecond));
    supported = f32x4.pmin(supported, v128.load(<usize>i * sizeof<f32>(), leftOfOthers));
    const stranded = f32x4.sub(f32x4.sub(sketch.four(Figure.Usable), mostTaken), supported);
    const isOver = f32x4.gt(f32x4.pmax(stranded, f32x4.neg(f32x4.mul(sketch.four(relief), reliefs))), allowance);
    const isShort = v128.or(f32x4.lt(sketch.four(Figure.Reach), reach), f32x4.lt(supported, f32x4.splat(0)));
    v128.store(allowanceAddress(i), allowance);
    passing |= (i32x4.bitmask(v128.or(isOver, isShort)) ^ 15) << i;
  }
  return passing;
}

/** @inline */
function supportLeft(sketch: Sketch, support: i32, taken: v128): v128 {
  return f32x4.sub(sketch.four(Figure.Supported + support), taken);
}

/** Works out the change in leftover, which the sketch may only have had a bound on, and keeps it for the next task. @inline */
function findChange(prefilter: Prefilter, sketch: Sketch, wanted: Demand): f64 {
  const supply = focusSupply(sketch.worker);
  if (!supply) return 0;
  const change = fitsSupply(wanted, supply) ? leftoverChange(supply, wanted) : MOST_WASTE;
  if (prefilter.relief >= REQUEST_RELIEF) sketch.set(prefilter.relief, roundedUp(-change));
  return change;
}

/** @inline */
function isWorthAsking(prefilter: Prefilter, sketch: Sketch, allowance: f32): bool {
  const wanted = prefilter.wanted;
  // The index asks for no base score while a worker takes no tasks, so its sketch is out of date.
  if (!sketch.worker.isSearchable) {
    sketch.close();
    return false;
  }
  return !wanted || prefilter.relief === Figure.WholeRelief || !(findChange(prefilter, sketch, wanted) > allowance);
}

/** Returns whether the bar has moved. @inline */
function ask(decision: Decision, worker: Worker): bool {
  const barOrder = decision.barOrder;
  decision.ask(worker);
  return decision.barOrder !== barOrder;
}

/** Returns whether the bar has moved. */
function offerEach(prefilter: Prefilter, page: Page, passing: SketchSet): bool {
  let moves = 0;
  for (let rest = passing; rest; ) {
    // It turns to the other end each time the bar moves, or a run of ever better workers would all be asked.
    const position = <i32>(moves & 1 ? 31 - clz(rest) : ctz(rest));
    const sketch = page.at(position);
    rest &= ~(1 << position);
    if (!isWorthAsking(prefilter, sketch, load<f32>(allowanceAddress(position)))) continue;
    if (!ask(prefilter.decision, sketch.worker)) continue;
    moves++;
    readBar(prefilter);
    if (rest) rest &= sift(prefilter, page);
  }
  return moves > 0;
}

/** @inline */
function passingOn(prefilter: Prefilter, page: Page): SketchSet {
  // A task that takes none of the focus lowers no waste. Once a worker is found where it adds none, only age can win.
  if (!prefilter.wanted && prefilter.barIfLater < 0 && !hasEarlier(page, prefilter.decision.barOrder)) return 0;
  const passing = sift(prefilter, page);
  return passing && prefilter.labels ? passing & withLabels(page, prefilter.labels) : passing;
}

/** For each kind of request, the page where the last one found its worker. Pages are never freed. */
const promisingPages = memory.data(FIGURES * sizeof<usize>(), 8);

/** Any sorting of the requests into kinds would do: whole devices go by their number, and shares by their column. */
function promisingPageAddress(prefilter: Prefilter): usize {
  const kind =
    prefilter.relief === Figure.WholeRelief ? min(<i32>prefilter.reliefs, REQUEST_RELIEF - 1) : prefilter.relief;
  return promisingPages + <usize>kind * sizeof<usize>();
}

/** @inline */
function offerPage(prefilter: Prefilter, page: Page, promising: usize): void {
  const passing = passingOn(prefilter, page);
  if (passing && offerEach(prefilter, page, passing)) store<Page>(promising, page);
}

/** The sooner the bar is high, the fewer are asked, so the most promising page comes first. */
function offerPages(prefilter: Prefilter): void {
  const promising = promisingPageAddress(prefilter);
  const first = load<Page | null>(promising);
  if (first) offerPage(prefilter, first, promising);
  let page = prefilter.firstPage;
  while (page) {
    if (page !== first) offerPage(prefilter, page, promising);
    page = nextPage(page);
  }
}

/** For the debug build: every sketch is up to date, and none hides a worker that clears the bar. */
function checkSearch(prefilter: Prefilter): void {
  const decision = prefilter.decision;
  let unseen = 0;
  for (let i = 0; i < workers.length; i++) unseen += <i32>workers.at(i).isSearchable;
  let isSearched = false;
  let page = firstPage(0);
  while (page) {
    isSearched = isSearched || page === prefilter.firstPage;
    const passing = isSearched ? passingOn(prefilter, page) : 0;
    for (let i = 0; i < page.count; i++) {
      const worker = page.at(i).worker;
      if (!worker.isSearchable) continue;
      unseen--;
      assert(isDrawn(worker, page.at(i)));
      if ((passing >> i) & 1 || !hasRoomAndIsAllowed(worker, decision.shape)) continue;
      assert(!decision.clearsBar(scoreOf(worker, decision.scorer, 0), worker.order));
    }
    page = nextPage(page);
  }
  assert(unseen === 0);
}

export function offerWorkers(shortlist: Shortlist): bool {
  const decision = changetype<Decision>(shortlist);
  // A preferred or cheaper worker wins whatever its score, and it is the index that knows which are.
  if (decision.shape.isChoosy) return false;
  const prefilter = prefilterFor(decision);
  offerPages(prefilter);
  if (!ASC_NO_ASSERT) checkSearch(prefilter);
  return true;
}
