// Whether a pod may go on a node, by the rules in Kubernetes' documentation. It shares no code with taskfit.

import { REQUIRED } from "../../hosts/kubernetes/objects.js";

/** Pods that name it are put on their nodes by the test, and need not fit. */
export const OTHER_SCHEDULER = "other";

const POWERS = "kMGTPE";

/** In thousandths. The API server has already put the text in its canonical form. */
function thousandths(text) {
  const [, digits, suffix] = /^(-?\d+)(m|[kMGTPE]|[KMGTPE]i|)$/.exec(text);
  if (suffix === "m") return BigInt(digits);
  const power = suffix ? POWERS.indexOf(suffix[0].replace("K", "k")) + 1 : 0;
  return 1000n * BigInt(digits) * (suffix.endsWith("i") ? 1024n : 1000n) ** BigInt(power);
}

const amountIn = (list, resource) => thousandths(list?.[resource] ?? "0");
const largest = (...amounts) => amounts.sort((a, b) => Number(b - a))[0];
const total = (amounts) => amounts.reduce((a, b) => a + b, 0n);
const isSidecar = ({ restartPolicy }) => restartPolicy === "Always";

function containerNeed({ name, resources }, { status }, resource) {
  const asked = amountIn(resources.requests, resource);
  const state = status.containerStatuses?.find((other) => other.name === name);
  if (!state?.resources) return asked;
  const isRefused = status.conditions?.some(({ reason }) => reason === "Infeasible");
  const granted = [state.resources.requests, state.allocatedResources].map((list) => amountIn(list, resource));
  return largest(isRefused ? 0n : asked, ...granted);
}

function needOf(pod, resource) {
  const { containers, initContainers = [], resources, overhead } = pod.spec;
  const phases = [
    ...initContainers.map((container, index) => [...initContainers.slice(0, index).filter(isSidecar), container]),
    [...initContainers.filter(isSidecar), ...containers],
  ];
  const peak = largest(...phases.map((running) => total(running.map((one) => containerNeed(one, pod, resource)))));
  const need = resources?.requests?.[resource] ? amountIn(resources.requests, resource) : peak;
  return need + amountIn(overhead, resource);
}

function shortages(pod, node, housemates) {
  const { containers, initContainers = [], overhead } = pod.spec;
  const lists = [pod.spec, ...containers, ...initContainers].map(({ resources }) => resources?.requests);
  const asked = Object.keys(Object.assign({}, overhead, ...lists)).filter((resource) => needOf(pod, resource) > 0n);
  const used = (resource) => total([pod, ...housemates].map((one) => needOf(one, resource)));
  return asked.filter((resource) => used(resource) > amountIn(node.status.allocatable, resource));
}

function passes(labels, { key, operator, values }) {
  const value = labels?.[key];
  const isWhole = /^\d+$/.test(value);
  return {
    In: values?.includes(value),
    NotIn: !values?.includes(value),
    Exists: value !== undefined,
    DoesNotExist: value === undefined,
    Gt: isWhole && Number(value) > Number(values?.[0]),
    Lt: isWhole && Number(value) < Number(values?.[0]),
  }[operator];
}

function selects({ matchLabels = {}, matchExpressions = [] }, labels) {
  const areEqual = Object.entries(matchLabels).every(([key, value]) => labels?.[key] === value);
  return areEqual && matchExpressions.every((expression) => passes(labels, expression));
}

function suits({ spec }, { metadata: { name, labels } }) {
  const meets = ({ matchExpressions = [], matchFields = [] }) =>
    matchExpressions.length + matchFields.length > 0 &&
    selects({ matchExpressions }, labels) &&
    selects({ matchExpressions: matchFields }, { "metadata.name": name });
  const terms = spec.affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms;
  return selects({ matchLabels: spec.nodeSelector }, labels) && (!terms || terms.some(meets));
}

function tolerates({ spec: { tolerations = [] } }, { spec: { taints = [], unschedulable } }) {
  const cordon = unschedulable ? [{ key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }] : [];
  const covers = (taint, { key = taint.key, effect = taint.effect, operator, value }) =>
    key === taint.key && effect === taint.effect && (operator === "Exists" || value === taint.value);
  return [...taints, ...cordon].every(
    (taint) => taint.effect === "PreferNoSchedule" || tolerations.some((toleration) => covers(taint, toleration)),
  );
}

function portsOf({ spec: { containers, initContainers = [] } }) {
  const ports = [...containers, ...initContainers.filter(isSidecar)].flatMap(({ ports = [] }) => ports);
  return ports.filter(({ hostPort }) => hostPort).map((port) => ({ hostIP: "0.0.0.0", ...port }));
}

function sharePort(pod, other) {
  const overlap = (a, b) => a.hostIP === b.hostIP || [a.hostIP, b.hostIP].includes("0.0.0.0");
  const clash = (a, b) => a.hostPort === b.hostPort && a.protocol === b.protocol && overlap(a, b);
  return portsOf(pod).some((a) => portsOf(other).some((b) => clash(a, b)));
}

function repels(pod, other, nodes) {
  return pod.spec.affinity?.podAntiAffinity?.[REQUIRED]?.some((term) => {
    const {
      topologyKey,
      labelSelector,
      namespaceSelector,
      namespaces = namespaceSelector ? [] : [pod.metadata.namespace],
    } = term;
    const [here, there] = [pod, other].map(({ spec }) => nodes.get(spec.nodeName)?.metadata.labels[topologyKey]);
    // The tests give a namespace no label but its name.
    const { namespace } = other.metadata;
    const isSelected = namespaceSelector && selects(namespaceSelector, { "kubernetes.io/metadata.name": namespace });
    const isInScope = isSelected || namespaces.includes(namespace);
    return here !== undefined && here === there && isInScope && selects(labelSelector, other.metadata.labels);
  });
}

/** One burst's bindings land in any order, so skew that they add to holds only at its end, and is tested there. */
function isSkewed(pod, rule, nodes, others) {
  const { topologyKey, labelSelector, maxSkew, minDomains = 1 } = rule;
  const domainOf = (name) => nodes.get(name).metadata.labels[topologyKey];
  const isEligible = (node) =>
    topologyKey in node.metadata.labels &&
    (rule.nodeAffinityPolicy === "Ignore" || suits(pod, node)) &&
    (rule.nodeTaintsPolicy !== "Honor" || tolerates(pod, { spec: { taints: node.spec.taints } }));
  const eligible = [...nodes.keys()].filter((name) => isEligible(nodes.get(name)));
  const isPeer = ({ metadata }) =>
    metadata.namespace === pod.metadata.namespace && selects(labelSelector, metadata.labels);
  const peers = others.filter((other) => isPeer(other) && eligible.includes(other.spec.nodeName));
  if (peers.some(({ spec }) => spec.schedulerName !== OTHER_SCHEDULER)) return false;
  const countIn = (domain) => peers.filter(({ spec }) => domainOf(spec.nodeName) === domain).length;
  const domains = [...new Set(eligible.map(domainOf))];
  const fewest = domains.length < minDomains ? 0 : Math.min(...domains.map(countIn));
  return countIn(domainOf(pod.spec.nodeName)) + Number(isPeer(pod)) - fewest > maxSkew;
}

/** The rules that a pod breaks by being on its node. `nodes` is a map by name. */
export function objectionsTo(pod, nodes, pods) {
  const node = nodes.get(pod.spec.nodeName);
  if (!node) return ["no such node"];
  const others = pods.filter(({ spec, status }) => spec.nodeName && !["Succeeded", "Failed"].includes(status.phase));
  const housemates = others.filter(({ spec }) => spec.nodeName === pod.spec.nodeName);
  const hardSpread = pod.spec.topologySpreadConstraints?.filter((rule) => rule.whenUnsatisfiable === "DoNotSchedule");
  const broken = {
    "pod count": housemates.length >= Number(node.status.allocatable.pods),
    selector: !suits(pod, node),
    taint: !tolerates(pod, node),
    "host port": housemates.some((other) => sharePort(pod, other)),
    "anti-affinity": others.some((other) => repels(pod, other, nodes) || repels(other, pod, nodes)),
    "topology key": hardSpread?.some(({ topologyKey }) => !(topologyKey in node.metadata.labels)),
    skew: hardSpread?.some((rule) => isSkewed(pod, rule, nodes, others)),
  };
  return [...shortages(pod, node, housemates), ...Object.keys(broken).filter((rule) => broken[rule])];
}
