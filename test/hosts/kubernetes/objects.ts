// Short ways to write Kubernetes objects.

export const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
export const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";
export const HOSTNAME = "kubernetes.io/hostname";

export function node(name, allocatable = {}, { labels = {}, ...spec } = {}) {
  const amounts = { cpu: "4", memory: "16Gi", pods: "110", ...allocatable };
  return {
    metadata: { name, labels: { [HOSTNAME]: name, ...labels } },
    spec,
    status: { allocatable: amounts, capacity: amounts, conditions: [{ type: "Ready", status: "True" }] },
  };
}

/** Kubernetes wants a limit on each extended resource. */
export function container(requests = {}, more = {}) {
  const limits = Object.fromEntries(Object.entries(requests).filter(([name]) => /\/|^hugepages-/.test(name)));
  return { name: "main", image: "pause", resources: { requests, limits }, ...more };
}

export function pod(name, requests = {}, { labels, namespace = "default", status, ...spec } = {}) {
  return {
    metadata: { name, namespace, labels },
    spec: { schedulerName: "taskfit", containers: [container(requests)], ...spec },
    status,
  };
}

export const is = (key, operator, ...values) => ({ key, operator, values });

/** Each term is a list of expressions. */
export function nodeAffinity(...terms) {
  const nodeSelectorTerms = terms.map((matchExpressions) => ({ matchExpressions }));
  return { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms } } };
}

export function antiAffinity(matchLabels, topologyKey = HOSTNAME, more = {}) {
  return { podAntiAffinity: { [REQUIRED]: [{ labelSelector: { matchLabels }, topologyKey, ...more }] } };
}

export function spreadOver(topologyKey, matchLabels, more = {}) {
  return { topologyKey, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector: { matchLabels }, ...more };
}

export function affinityTo(matchLabels, topologyKey = HOSTNAME, more = {}) {
  return { podAffinity: antiAffinity(matchLabels, topologyKey, more).podAntiAffinity };
}

/** `kind` is "podAffinity" or "podAntiAffinity". */
export function preferring(kind, matchLabels, topologyKey = HOSTNAME, weight = 1) {
  return { [kind]: { [PREFERRED]: [{ weight, podAffinityTerm: { labelSelector: { matchLabels }, topologyKey } }] } };
}

export const memberOf = (group) => ({ "scheduling.x-k8s.io/pod-group": group });

export function podGroup(name, spec, annotations) {
  const metadata = { name, namespace: "default", ...(annotations && { annotations }) };
  return { apiVersion: "scheduling.x-k8s.io/v1alpha1", kind: "PodGroup", metadata, spec };
}

export function budget(name, matchLabels, minAvailable) {
  const metadata = { name, namespace: "default" };
  return {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata,
    spec: { selector: { matchLabels }, minAvailable },
  };
}
