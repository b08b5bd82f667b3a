// Putting the types and the tasks into a problem.

import { allocateRegardless, Portion } from "../ledger/allocation";
import { Worker } from "../ledger/worker";
import { Demand } from "../model/demand";
import { retainShape } from "../model/resident-shapes";
import { Task, TaskShape } from "../model/task-shape";
import { allocateZeroed, permanent } from "../support/heap";
import { List } from "../support/list";
import { Random } from "../support/random";
import { Span } from "../support/span";
import { takesExactly } from "./exact-fit";
import { Problem, TaskClass, WorkerType } from "./problem";
import { VectorSpace } from "./vectors";

/** What a free type seems to cost, so that no more of them are advised than are needed. */
const LEAST_RELATIVE_COST = 1e-9;

/** The overhead is taken as an adopted task's resources are, but never leaves a debt, and is not a task. */
function takeOverhead(worker: Worker, overhead: Span<Demand>): void {
  for (let i = 0; i < overhead.length; i++) {
    const demand = overhead.at(i);
    const supply = worker.supplyOf(demand.resource);
    demand.amount = supply ? min(demand.amount, supply.capacity) : 0;
  }
  const allocation = allocateRegardless(worker, overhead, Span.empty<Portion>(), false);
  for (let i = 0; i < allocation.length; i++) {
    const portion = allocation.at(i);
    if (portion.devices) worker.knownSupply(portion.resource).adjustDevices(portion, portion.devices, -1);
    else if (portion.amount) worker.knownSupply(portion.resource).adjustFree(-portion.amount);
  }
}

export function addType(problem: Problem, worker: Worker, cost: f64, most: i32, overhead: Span<Demand>): void {
  assert(problem.tasks.length === 0);
  const type = permanent<WorkerType>();
  type.worker = worker;
  type.cost = cost;
  type.max = most;
  type.spare = most;
  type.classes = permanent<List<TaskClass>>();
  // A type that cannot be bought takes no task, and its domains do not count towards skew.
  if (most === 0) worker.setAdmission(worker.maxTasks, true);
  takeOverhead(worker, overhead);
  problem.dearestCost = max(problem.dearestCost, cost);
  problem.types.push(type);
}

/** A plan's workers are filled one after another, so the emptiest has nothing, and a skew between them limits each. */
function settleSpread(taskClass: TaskClass): void {
  const rules = taskClass.shape.spreads;
  taskClass.mostOnWorker = i32.MAX_VALUE;
  for (let i = 0; i < rules.length; i++) {
    const rule = rules.at(i);
    taskClass.mostOnWorker = min(taskClass.mostOnWorker, rule.maxPerDomain);
    if (!rule.key) rule.maxPerDomain = min(rule.maxSkew, rule.maxPerDomain);
  }
}

function createClass(problem: Problem, shape: TaskShape): TaskClass {
  const types = problem.types;
  const taskClass = changetype<TaskClass>(allocateZeroed(offsetof<TaskClass>() + types.length));
  taskClass.shape = shape;
  taskClass.tasks = permanent<List<usize>>();
  taskClass.need = problem.space.needOf(shape.demands);
  settleSpread(taskClass);
  for (let i = 0; i < types.length; i++) {
    if (!takesExactly(problem, types.at(i), taskClass)) continue;
    taskClass.setFits(types.at(i));
    types.at(i).classes.push(taskClass);
  }
  problem.classes.push(taskClass);
  return taskClass;
}

/** A resident shape's `mark` is one more than the position of its class. */
function classOf(problem: Problem, shape: TaskShape): TaskClass {
  const resident = retainShape(shape);
  if (resident.mark === 0) {
    createClass(problem, resident);
    resident.mark = problem.classes.length;
  }
  return problem.classes.at(resident.mark - 1);
}

/** Whether a spread rule limits a domain that is wider than one worker. */
function limitsDomains(shape: TaskShape): bool {
  for (let i = 0; i < shape.spreads.length; i++) {
    const rule = shape.spreads.at(i);
    if (rule.key && min(rule.maxSkew, rule.maxPerDomain) < i32.MAX_VALUE) return true;
  }
  return false;
}

function markFixed(classes: List<TaskClass>): void {
  let anyLimitsDomains = false;
  for (let i = 0; i < classes.length; i++) anyLimitsDomains = anyLimitsDomains || limitsDomains(classes.at(i).shape);
  for (let i = 0; i < classes.length; i++) {
    classes.at(i).isFixed = anyLimitsDomains && classes.at(i).shape.spreads.length > 0;
  }
}

/** Completes a problem that has all its types. */
export function setTasks(problem: Problem, tasks: Span<Task>): void {
  problem.random = Random.seeded(0);
  problem.space = VectorSpace.of(tasks);
  for (let i = 0; i < problem.types.length; i++) {
    const type = problem.types.at(i);
    type.relativeCost = max(type.cost / problem.dearestCost, LEAST_RELATIVE_COST);
    type.room = problem.space.roomOf(type.worker);
    if (type.max < tasks.length) problem.mayRunOut = true;
  }
  for (let i = 0; i < tasks.length; i++) {
    const taskClass = classOf(problem, tasks.at(i).shape);
    taskClass.tasks.push(i);
    problem.tasks.push(taskClass);
  }
  markFixed(problem.classes);
}
