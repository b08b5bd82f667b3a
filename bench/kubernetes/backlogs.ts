// The clusters and pods that the schedulers are given.

import { setTimeout as delay } from "node:timers/promises";
import type { Node, Pod, PodSpec, ResourceList } from "../../apps/manifests/objects.js";
import type { Random } from "../../apps/support/random.js";
import type { ControlPlane, TypedObject } from "../../test/hosts-real/kubernetes/control-plane.js";
import { until } from "../../test/hosts-real/program.js";

const GPU = "nvidia.com/gpu";
const HOSTNAME = "kubernetes.io/hostname";
const DRIVER = "disks.example.com";
const NODE_SHAPES: ResourceList[] = [
  { cpu: "32", memory: "256Gi" },
  { cpu: "96", memory: "512Gi" },
  { cpu: "64", memory: "256Gi", [GPU]: "2" },
  { cpu: "96", memory: "384Gi", [GPU]: "8" },
  { cpu: "128", memory: "768Gi", [GPU]: "8" },
];
const ZONES = 3;
const WORKLOAD_SIZE = 10;
const CLAIMS_POLL_MS = 2000;

export type Backlog = (plane: ControlPlane, nodes: number, pods: number, random: Random) => Promise<void>;

/** Some pods, and the other objects that they need. */
export interface Workload {
  pods: Pod[];
  objects: TypedObject[];
}

function several<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

function typed(apiVersion: string, kind: string, metadata: TypedObject["metadata"], fields: object): TypedObject {
  return { apiVersion, kind, metadata, ...fields };
}

function makeNode(index: number, random: Random): Node {
  const name = `node-${index}`;
  const allocatable = { ...random.pick(NODE_SHAPES), pods: "110" };
  const labels = { [HOSTNAME]: name, zone: `zone-${index % ZONES}` };
  return { metadata: { name, labels }, status: { allocatable, capacity: allocatable } };
}

function makeSpec(random: Random): PodSpec {
  const limits = random.chance(0.4) ? { [GPU]: random.pick(["1", "1", "1", "2"]) } : undefined;
  const requests = { cpu: `${500 * random.between(1, 24)}m`, memory: `${random.between(1, 48)}Gi`, ...limits };
  const container = { name: "main", image: "pause", resources: { requests, limits } };
  const nodeSelector = random.chance(0.2) ? { zone: `zone-${random.between(0, ZONES - 1)}` } : undefined;
  return { containers: [container], nodeSelector };
}

function replicas(name: string, spec: PodSpec, labels: Record<string, string> = { app: name }): Pod[] {
  return several(WORKLOAD_SIZE, (index) => ({
    metadata: { name: `${name}-${index}`, namespace: "default", labels },
    spec,
  }));
}

function softlyRepelled(name: string, spec: PodSpec): Workload {
  const podAffinityTerm = { topologyKey: HOSTNAME, labelSelector: { matchLabels: { app: name } } };
  const podAntiAffinity = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm }] };
  return { pods: replicas(name, { ...spec, affinity: { podAntiAffinity } }), objects: [] };
}

function softlySpread(name: string, spec: PodSpec): Workload {
  const rule = { maxSkew: 1, whenUnsatisfiable: "ScheduleAnyway", labelSelector: { matchLabels: { app: name } } };
  const topologySpreadConstraints = ["zone", HOSTNAME].map((topologyKey) => ({ ...rule, topologyKey }));
  return { pods: replicas(name, { ...spec, topologySpreadConstraints }), objects: [] };
}

/** kube-scheduler has no gangs, and binds these pods one by one. */
function gang(name: string, spec: PodSpec): Workload {
  const fields = { spec: { minMember: WORKLOAD_SIZE } };
  const group = typed("scheduling.x-k8s.io/v1alpha1", "PodGroup", { name, namespace: "default" }, fields);
  return { pods: replicas(name, spec, { "scheduling.x-k8s.io/pod-group": name }), objects: [group] };
}

/** Both name each other, so the volume controller binds them before the race. */
function zonalDisk(name: string, zone: string): TypedObject[] {
  const common = { storageClassName: "", accessModes: ["ReadWriteOnce"] };
  const nodeSelectorTerms = [{ matchExpressions: [{ key: "zone", operator: "In", values: [zone] }] }];
  const volume = {
    ...common,
    capacity: { storage: "8Gi" },
    csi: { driver: DRIVER, volumeHandle: name },
    nodeAffinity: { required: { nodeSelectorTerms } },
    claimRef: { namespace: "default", name },
  };
  const claim = { ...common, resources: { requests: { storage: "8Gi" } }, volumeName: name };
  return [
    typed("v1", "PersistentVolume", { name }, { spec: volume }),
    typed("v1", "PersistentVolumeClaim", { name, namespace: "default" }, { spec: claim }),
  ];
}

function stateful(name: string, spec: PodSpec): Workload {
  const pods = softlyRepelled(name, { ...spec, nodeSelector: undefined }).pods.map((pod) => {
    const volumes = [{ name: "data", persistentVolumeClaim: { claimName: pod.metadata.name } }];
    return { ...pod, spec: { ...pod.spec, volumes } };
  });
  return { pods, objects: pods.flatMap(({ metadata }, index) => zonalDisk(metadata.name, `zone-${index % ZONES}`)) };
}

/** A quarter each of pods with a claim, gangs, pods with soft anti-affinity, and pods with a soft spread. */
export function mixedWorkloads(prefix: string, pods: number, random: Random): Workload {
  const kinds = [stateful, gang, softlyRepelled, softlySpread];
  const workloads = several(Math.ceil(pods / WORKLOAD_SIZE), (index) =>
    (kinds[index % kinds.length] as typeof gang)(`${prefix}-${index}`, makeSpec(random)),
  );
  return { pods: workloads.flatMap(({ pods }) => pods), objects: workloads.flatMap(({ objects }) => objects) };
}

/** With attachment limits, the kind PodGroup, and the volume controller. */
export async function addMixedCluster(plane: ControlPlane, count: number, random: Random): Promise<void> {
  const nodes = several(count, (index) => makeNode(index, random));
  const limitOf = ({ metadata: { name } }: Node): TypedObject => {
    const drivers = [{ name: DRIVER, nodeID: name, allocatable: { count: 8 } }];
    return typed("storage.k8s.io/v1", "CSINode", { name }, { spec: { drivers } });
  };
  await plane.addNodes(nodes);
  await plane.create(nodes.map(limitOf));
  await plane.definePodGroups();
  plane.startControllers(["persistentvolume-binder"]);
}

/** The volume controller takes them one at a time, so this gives up only when it makes no headway. */
async function untilClaimsAreBound(plane: ControlPlane): Promise<void> {
  let unbound = Infinity;
  async function hasFewer(): Promise<boolean> {
    const claims = await plane.list<{ status: { phase: string } }>("persistentvolumeclaims");
    const before = unbound;
    unbound = claims.filter(({ status }) => status.phase !== "Bound").length;
    return unbound < before;
  }
  while (unbound > 0) {
    await delay(CLAIMS_POLL_MS);
    await until(`fewer than ${unbound} unbound claims`, hasFewer, CLAIMS_POLL_MS);
  }
}

export const plainBacklog: Backlog = async (plane, nodes, pods, random) => {
  await plane.addNodes(several(nodes, (index) => makeNode(index, random)));
  const makePod = (index: number): Pod => ({
    metadata: { name: `pod-${index}`, namespace: "default" },
    spec: makeSpec(random),
  });
  await plane.addPods(several(pods, makePod));
};

export const mixedBacklog: Backlog = async (plane, nodes, count, random) => {
  await addMixedCluster(plane, nodes, random);
  const { pods, objects } = mixedWorkloads("app", count, random);
  await plane.create(objects);
  await plane.addPods(pods);
  await untilClaimsAreBound(plane);
};
