// What a node offers and what a pod asks, counted as kube-scheduler counts them.

import { parseQuantity, type Quantity } from "taskfit";
import type { Container, Granted, Node, Pod, ResourceList } from "./objects.js";

type Totals = Map<string, number>;

/** The range of a resource that has no decimals. Kubernetes' own ends a little higher, at 2^63. */
const MAX_AMOUNT = 9e18;
const MAX_CPUS = 9e13;
/** The library reads no longer text. A longer amount counts as vast, which it is unless it was padded with zeros. */
const LONGEST_QUANTITY = 4096;
const BINARY_SUFFIXES = ["Ki", "Mi", "Gi", "Ti", "Pi"];

function isHugePages(name: string): boolean {
  return name.startsWith("hugepages-");
}

function isBytes(name: string): boolean {
  return name === "memory" || name === "ephemeral-storage" || isHugePages(name);
}

/** As text such as "16Gi" where that is exact and short, since explanations quote it. They shorten a number. */
function inBinaryUnits(bytes: number): Quantity {
  let count = bytes;
  let power = 0;
  for (; count > 0 && count % 1024 === 0 && power < BINARY_SUFFIXES.length; power++) count /= 1024;
  return power === 0 || count >= 1e6 ? bytes : `${count}${BINARY_SUFFIXES[power - 1]}`;
}

/** CPUs round up to thousandths and the rest to whole units. The small terms absorb the error of a sum of doubles. */
function rounded(name: string, amount: number): Quantity {
  if (name === "cpu") return Math.min(Math.abs(Math.ceil(amount * 1000 - 1e-4)) / 1000, MAX_CPUS);
  const whole = Math.min(Math.abs(Math.ceil(amount - 5e-4)), MAX_AMOUNT);
  return isBytes(name) ? inBinaryUnits(whole) : whole;
}

function toResources(totals: Totals): Record<string, Quantity> {
  const resources: Record<string, Quantity> = {};
  for (const [name, amount] of totals) resources[name] = rounded(name, amount);
  return resources;
}

/** The API server does not check the amounts in a pod's status, nor any amount's length. One below zero counts as 0. */
export function amountOf(quantity: Quantity): number {
  const text = String(quantity);
  if (text.startsWith("-")) return 0;
  return text.length > LONGEST_QUANTITY ? Number.MAX_VALUE : parseQuantity(quantity);
}

function read(list: ResourceList | undefined, totals: Totals = new Map()): Totals {
  for (const name in list) totals.set(name, amountOf(list[name] as Quantity));
  return totals;
}

function add(totals: Totals, more: Totals): Totals {
  for (const [name, amount] of more) totals.set(name, (totals.get(name) ?? 0) + amount);
  return totals;
}

function raise(totals: Totals, floor: Totals): Totals {
  for (const [name, amount] of floor) totals.set(name, Math.max(totals.get(name) ?? 0, amount));
  return totals;
}

function isResizeInfeasible({ status }: Pod): boolean {
  const pending = status?.conditions?.find(({ type }) => type === "PodResizePending");
  return (pending?.reason ?? status?.resize) === "Infeasible";
}

/** During a resize the larger of old and new counts, unless the kubelet has refused the new. */
function whileResizing(wanted: Totals, granted: Granted | undefined, pod: Pod): Totals {
  if (!granted?.resources) return wanted;
  const held = raise(read(granted.resources.requests), read(granted.allocatedResources));
  return isResizeInfeasible(pod) ? held : raise(held, wanted);
}

function requestsOfContainer({ name, resources }: Container, statuses: Granted[] | undefined, pod: Pod): Totals {
  // A limit stands in for a missing request.
  const wanted = read(resources?.requests, read(resources?.limits));
  const granted = statuses?.find((status) => status.name === name);
  return whileResizing(wanted, granted, pod);
}

export function isSidecar(initContainer: Container): boolean {
  return initContainer.restartPolicy === "Always";
}

/** The most that runs at once. Sidecars start in turn and stay. The other init containers run one at a time. */
function peakOfContainers(pod: Pod): Totals {
  const running: Totals = new Map();
  const peak: Totals = new Map();
  for (const container of pod.spec.initContainers ?? []) {
    if (isSidecar(container)) add(running, requestsOfContainer(container, pod.status?.initContainerStatuses, pod));
    else raise(peak, add(requestsOfContainer(container, undefined, pod), running));
  }
  for (const container of pod.spec.containers ?? []) {
    add(running, requestsOfContainer(container, pod.status?.containerStatuses, pod));
  }
  return raise(running, peak);
}

function applyPodLevel(totals: Totals, pod: Pod): void {
  const { requests, limits } = pod.spec.resources ?? {};
  const unrequestedLimits = new Map([...read(limits)].filter(([name]) => !totals.has(name)));
  const wanted = read(requests, unrequestedLimits);
  for (const [name, amount] of whileResizing(wanted, pod.status, pod)) {
    if (wanted.has(name) && (name === "cpu" || name === "memory" || isHugePages(name))) totals.set(name, amount);
  }
}

export function requestsOf(pod: Pod): Record<string, Quantity> {
  const totals = peakOfContainers(pod);
  if (pod.spec.resources) applyPodLevel(totals, pod);
  if (pod.spec.overhead) add(totals, read(pod.spec.overhead));
  return toResources(totals);
}

export function allocatableOf({ status }: Node): Record<string, Quantity> {
  return toResources(read(status?.allocatable ?? status?.capacity));
}
