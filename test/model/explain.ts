// Why each worker turns a task down, in the order that the manual lists. There is no message.

import { cut, demandsOf, failedKey, freeIn, listOf, selects, stockOn, untolerated } from "./rules.js";
import { domainOf, rulesOf, spreadTest } from "./wishes.js";

function firstShortage(worker, task, used) {
  const lacks = ([name, amount]) => !cut(amount, stockOn(worker, name), freeIn(stockOn(worker, name), used.get(name)));
  return demandsOf(task.resources).find(lacks)?.[0];
}

/** A reason that no release can take away. */
function lastingReason(worker, task) {
  const [term] = listOf(task.selector);
  const taint = untolerated(task.tolerations, worker.taints);
  const tooLarge = firstShortage(worker, task, new Map());
  if (task.worker !== undefined && task.worker !== worker.id) return ["worker"];
  if (!selects(task.selector, worker.labels)) return ["selector", term && failedKey(term, worker.labels)];
  if (taint !== undefined) return ["taint", taint];
  return tooLarge && ["capacity", tooLarge];
}

function passingReason(worker, task, brokenRule) {
  const short = firstShortage(worker, task, worker.used);
  if (worker.draining) return ["draining"];
  if (worker.tasks >= worker.maxTasks) return ["max-tasks"];
  if (short) return ["busy", short];
  return brokenRule(worker) && ["spread", brokenRule(worker).by];
}

/** Whether the worker would take the task if nothing were held or draining. */
export function couldTake(worker, task) {
  const hasDomains = rulesOf(task).every((rule) => domainOf(worker, rule) !== undefined);
  return worker.maxTasks > 0 && hasDomains && !lastingReason(worker, task);
}

export function inOneOrder(reasons) {
  const keyOf = ({ kind, name }) => `${kind} ${name}`;
  return reasons.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

export function explain(model, task) {
  const workers = [...model.pool.values()];
  const brokenRule = spreadTest(model, task);
  const causes = workers.map((worker) => lastingReason(worker, task) ?? passingReason(worker, task, brokenRule));
  const reasons = new Map();
  for (const [kind, name] of causes.filter(Boolean)) {
    const before = reasons.get(`${kind} ${name}`)?.workers ?? 0;
    reasons.set(`${kind} ${name}`, { kind, ...(name !== undefined && { name }), workers: before + 1 });
  }
  const unfitVerdict = workers.some((worker) => couldTake(worker, task)) ? "later" : "infeasible";
  return { verdict: causes.includes(undefined) ? "now" : unfitVerdict, reasons: inOneOrder([...reasons.values()]) };
}
