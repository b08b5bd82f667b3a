// Which pods to evict for one that fits nowhere, by the rules of kube-scheduler's DefaultPreemption.
//
// The library's queue has its own choice of victims, but knows nothing of disruption budgets or rules among pods. So
// pods are taken off a node and put back here, and the engine says each time whether the pod then fits.

import { type DisruptionBudget, idOf, namespaceOf, type Pod, priorityOf } from "../objects.js";
import { meetsAll, requirementsOf } from "../pod-rules.js";
import type { Cluster } from "./cluster.js";
import type { HeldPod, PodRequest } from "./request.js";

const MIN_CANDIDATES = 100;
const CANDIDATE_SHARE = 0.1;
/** Added to each priority in a sum, so that one more victim never makes it smaller. */
const PRIORITY_OFFSET = 2 ** 31;

export interface Preemption {
  node: string;
  /** The most important first. */
  victims: HeldPod[];
  /** How many of them a disruption budget would have kept. */
  breaches: number;
}

/** A pod that has not started is the youngest. */
function startOf({ startTime }: HeldPod): number {
  return Date.parse(startTime ?? "") || Number.MAX_SAFE_INTEGER;
}

function byImportance(a: HeldPod, b: HeldPod): number {
  return b.priority - a.priority || startOf(a) - startOf(b);
}

function covers(budget: DisruptionBudget, pod: Pod): boolean {
  const { name, labels } = pod.metadata;
  if (namespaceOf(budget) !== namespaceOf(pod) || !labels) return false;
  const requirements = requirementsOf(budget.spec?.selector);
  const isAlreadyCounted = Object.hasOwn(budget.status?.disruptedPods ?? {}, name);
  return requirements.length > 0 && meetsAll(labels, requirements) && !isAlreadyCounted;
}

/** The pods that would be past a budget, were all to go in this order. */
function protectedAmong(pods: HeldPod[], budgets: DisruptionBudget[]): Set<HeldPod> {
  return new Set(
    budgets.flatMap((budget) =>
      pods.filter(({ pod }) => covers(budget, pod)).slice(Math.max(budget.status?.disruptionsAllowed ?? 0, 0)),
    ),
  );
}

function lowerPodsOn(cluster: Cluster, node: string, { pod }: PodRequest): HeldPod[] {
  return [...cluster.heldOn(node)].filter(({ priority }) => priority < priorityOf(pod));
}

function preemptionOn(
  cluster: Cluster,
  node: string,
  request: PodRequest,
  budgets: DisruptionBudget[],
): Preemption | undefined {
  const lower = lowerPodsOn(cluster, node, request);
  if (lower.length === 0) return undefined;
  for (const { id } of lower) cluster.release(id);
  const canFit = cluster.fitsOn(request, node);
  const guarded = protectedAmong(lower.sort(byImportance), canFit ? budgets : []);
  const victims: HeldPod[] = [];
  for (const held of lower.toSorted((a, b) => Number(guarded.has(b)) - Number(guarded.has(a)))) {
    cluster.hold(held);
    if (!canFit || cluster.fitsOn(request, node)) continue;
    cluster.release(held.id);
    victims.push(held);
  }
  for (const victim of victims) cluster.hold(victim);
  if (victims.length === 0) return undefined;
  return { node, victims: victims.sort(byImportance), breaches: victims.filter((held) => guarded.has(held)).length };
}

/** Compared in turn, and the lowest wins. */
function costsOf({ victims, breaches }: Preemption): number[] {
  const top = victims[0] as HeldPod;
  const sum = victims.reduce((total, { priority }) => total + priority + PRIORITY_OFFSET, 0);
  return [breaches, top.priority, sum, victims.length, -startOf(top)];
}

function byCost(a: Preemption, b: Preemption): number {
  const others = costsOf(b);
  const differences = costsOf(a).map((cost, index) => cost - (others[index] as number));
  return differences.find((difference) => difference !== 0) ?? 0;
}

/** From a random node on, until there are enough and one of them breaks no budget. */
function bestAmong(nodes: string[], tryNode: (node: string) => Preemption | undefined): Preemption | undefined {
  const enough = Math.max(MIN_CANDIDATES, nodes.length * CANDIDATE_SHARE);
  const offset = Math.floor(Math.random() * nodes.length);
  let best: Preemption | undefined;
  let found = 0;
  for (const node of [...nodes.slice(offset), ...nodes.slice(0, offset)]) {
    const candidate = tryNode(node);
    if (!candidate) continue;
    if (!best || byCost(candidate, best) < 0) best = candidate;
    if (++found >= enough && best.breaches === 0) break;
  }
  return best;
}

/** "waiting" if pods that were evicted from its nominated node have yet to end, and undefined if no eviction helps. */
export function planPreemption(
  cluster: Cluster,
  request: PodRequest,
  budgets: Iterable<DisruptionBudget>,
): Preemption | "waiting" | undefined {
  const nodes = cluster.nodesWorthFreeing(request);
  const allBudgets = [...budgets];
  const tryNode = (node: string): Preemption | undefined => preemptionOn(cluster, node, request, allBudgets);
  const nominated = cluster.nominations.nodeOf(idOf(request.pod));
  if (nominated === undefined || !nodes.includes(nominated)) return bestAmong(nodes, tryNode);
  if (lowerPodsOn(cluster, nominated, request).some(({ isPreempted }) => isPreempted)) return "waiting";
  // A preemption that was cut short is finished where it began, or its first victims would have gone for nothing.
  return tryNode(nominated) ?? bestAmong(nodes, tryNode);
}
