// The fields of Kubernetes' objects that bear on scheduling, as its JSON has them.

export type Labels = Record<string, string>;
export type ResourceList = Record<string, string | number>;

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Labels;
  annotations?: Labels;
  ownerReferences?: { uid?: string; controller?: boolean }[];
}

export interface KubeObject {
  metadata: Metadata;
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export interface Node {
  metadata: Metadata;
  spec?: { unschedulable?: boolean; taints?: Taint[] };
  status?: { allocatable?: ResourceList; capacity?: ResourceList };
}

export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: Requirement[];
}

export interface NodeSelectorTerm {
  matchExpressions?: Requirement[];
  matchFields?: Requirement[];
}

export interface PodAffinityTerm {
  topologyKey: string;
  labelSelector?: LabelSelector;
  namespaces?: string[];
  namespaceSelector?: LabelSelector;
}

interface PodAffinity {
  requiredDuringSchedulingIgnoredDuringExecution?: PodAffinityTerm[];
  preferredDuringSchedulingIgnoredDuringExecution?: { weight: number; podAffinityTerm: PodAffinityTerm }[];
}

interface NodeAffinity {
  requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: NodeSelectorTerm[] };
  preferredDuringSchedulingIgnoredDuringExecution?: { weight: number; preference?: NodeSelectorTerm }[];
}

export interface SpreadConstraint {
  topologyKey: string;
  maxSkew: number;
  whenUnsatisfiable?: string;
  labelSelector?: LabelSelector;
  matchLabelKeys?: string[];
  minDomains?: number;
  nodeAffinityPolicy?: string;
  nodeTaintsPolicy?: string;
}

export interface Toleration {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
}

export interface Requirements {
  requests?: ResourceList;
  limits?: ResourceList;
}

export interface Container {
  name?: string;
  restartPolicy?: string;
  resources?: Requirements;
  ports?: { containerPort?: number; hostPort?: number; hostIP?: string; protocol?: string }[];
}

/** What the kubelet has granted, which differs from the spec during a resize. */
export interface Granted {
  name?: string;
  resources?: Requirements;
  allocatedResources?: ResourceList;
}

export interface PodVolume {
  name?: string;
  persistentVolumeClaim?: { claimName?: string };
  [source: string]: unknown;
}

export interface PodSpec {
  schedulerName?: string;
  nodeName?: string;
  priority?: number;
  preemptionPolicy?: string;
  schedulingGates?: { name: string }[];
  containers?: Container[];
  initContainers?: Container[];
  resources?: Requirements;
  overhead?: ResourceList;
  hostNetwork?: boolean;
  nodeSelector?: Labels;
  affinity?: { nodeAffinity?: NodeAffinity; podAffinity?: PodAffinity; podAntiAffinity?: PodAffinity };
  tolerations?: Toleration[];
  topologySpreadConstraints?: SpreadConstraint[];
  volumes?: PodVolume[];
  resourceClaims?: unknown[];
  workloadRef?: unknown;
  schedulingGroup?: unknown;
}

export interface PodCondition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
  observedGeneration?: number;
}

export interface PodStatus extends Granted {
  phase?: string;
  startTime?: string;
  nominatedNodeName?: string;
  conditions?: PodCondition[];
  containerStatuses?: Granted[];
  initContainerStatuses?: Granted[];
  /** Kubernetes 1.33 replaced this field with a condition. */
  resize?: string;
}

export interface Pod {
  metadata: Metadata;
  spec: PodSpec;
  status?: PodStatus;
}

export interface DisruptionBudget {
  metadata: Metadata;
  spec?: { selector?: LabelSelector };
  status?: { disruptionsAllowed?: number; disruptedPods?: Record<string, string> };
}

export function priorityOf({ spec }: Pod): number {
  return spec.priority ?? 0;
}

export function namespaceOf({ metadata }: KubeObject): string {
  return metadata.namespace || "default";
}

export function fullNameOf(object: KubeObject): string {
  return `${namespaceOf(object)}/${object.metadata.name}`;
}

/** Objects in a file may have no uid. */
export function idOf(pod: Pod): string {
  return pod.metadata.uid ?? fullNameOf(pod);
}

export function isFinished({ status }: Pod): boolean {
  return status?.phase === "Succeeded" || status?.phase === "Failed";
}

/** A label's value. `constructor` is a valid key. */
export function labelOf(labels: Labels | undefined, key: string): string | undefined {
  return labels && Object.hasOwn(labels, key) ? labels[key] : undefined;
}
