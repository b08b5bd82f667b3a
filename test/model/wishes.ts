// Preferences, `minimize` and spread rules, straight from their definitions.

import { listOf, numberIn, selects, sum, untolerated } from "./rules.js";

export const rulesOf = (task) => listOf(task.spread ?? []);

export const domainOf = (worker, { by }) => (by === undefined ? worker.id : worker.labels[by]);

export function weightOf(worker, task) {
  const met = (task.prefer ?? []).filter(({ selector }) => selects(selector, worker.labels));
  return sum(
    met.map(({ weight = 1 }) => weight),
    0,
  );
}

export function minimizedOn(worker, { minimize }) {
  const value = minimize === undefined ? Number.NaN : numberIn(worker.labels[minimize]);
  return Number.isNaN(value) ? Infinity : value;
}

/** Below 0 if the first fit wins before any score is looked at. */
export const compareWishes = (a, b) => b.weight - a.weight || Number(a.value > b.value) - Number(a.value < b.value);

/** A function that gives the first rule that keeps the task off a worker. */
export function spreadTest(model, task) {
  const tests = rulesOf(task).map((rule) => {
    const counts = new Map();
    for (const held of model.leases.values()) {
      const domain = domainOf(held.worker, rule);
      if (rulesOf(held.task).some(({ group }) => group === rule.group))
        counts.set(domain, (counts.get(domain) ?? 0) + 1);
    }
    const domains = [...model.pool.values()]
      .filter(({ labels, draining }) => !draining && selects(task.selector, labels))
      .filter(({ taints }) => untolerated(task.tolerations, taints) === undefined)
      .map((worker) => domainOf(worker, rule))
      .filter((domain) => domain !== undefined);
    const emptiest = Math.min(...domains.map((domain) => counts.get(domain) ?? 0));
    const most = Math.min(rule.maxPerDomain ?? Infinity, emptiest + (rule.maxSkew ?? Infinity));
    return { rule, allows: (domain) => domain !== undefined && (counts.get(domain) ?? 0) + 1 <= most };
  });
  return (worker) => tests.find(({ rule, allows }) => !allows(domainOf(worker, rule)))?.rule;
}
