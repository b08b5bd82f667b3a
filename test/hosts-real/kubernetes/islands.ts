// Random clusters in which each pod has a few nodes to itself. Whether it fits then depends on no other decision, and
// any one rule can settle it.

import {
  affinityTo,
  antiAffinity,
  budget,
  container,
  HOSTNAME,
  is,
  node,
  nodeAffinity,
  pod,
  REQUIRED,
  spreadOver,
} from "../../hosts/kubernetes/objects.js";
import { IslandStorage, STORAGE_THEMES, ZONE } from "./island-storage.js";
import { resident, several } from "./scene.js";

/** Neither scheduler clears the nomination of a pod that may not preempt. */
export const PATIENT_CLASS = {
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name: "patient" },
  value: 500,
  preemptionPolicy: "Never",
};
export const RUNTIME_CLASS = {
  apiVersion: "node.k8s.io/v1",
  kind: "RuntimeClass",
  metadata: { name: "vm" },
  handler: "vm",
  overhead: { podFixed: { cpu: "500m" } },
};

const GPU = "example.com/gpu";
const EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"];
const NAMESPACES = ["default", "default", "default", "taskfit"];
const EXPRESSIONS = [
  is("disk", "In", "ssd", "nvme"),
  is("disk", "NotIn", "ssd"),
  is("disk", "Exists"),
  is("disk", "DoesNotExist"),
  is("generation", "Gt", "2"),
  is("generation", "Lt", "10"),
  is("generation", "NotIn", "3"),
];
const TOLERATIONS = [
  { operator: "Exists" },
  { operator: "Exists", effect: "NoSchedule" },
  { key: "team", operator: "Exists" },
  { key: "team", value: "a" },
  { key: "team", value: "b", effect: "NoExecute" },
  { key: "node.kubernetes.io/unschedulable", operator: "Exists" },
];

/** Each island dwells on one of these, so that no rule is hidden behind the others. */
export const THEMES = [
  "amounts",
  "containers",
  "resizes",
  "labels",
  "taints",
  "ports",
  "anti-affinity",
  "spread",
  "affinity",
  "nominations",
  "victims",
  ...STORAGE_THEMES,
];

export class Island {
  #random;
  #storage;
  #started = 0;

  constructor(name, theme, scheduler, random) {
    this.name = name;
    this.theme = theme;
    this.#random = random;
    this.nodes = several(theme === "spread" ? 3 : random.between(1, 2), (index) => this.#node(`${name}-${index}`));
    this.#storage = new IslandStorage(name, theme, this.nodes, random);
    this.residents = this.nodes.flatMap(({ metadata: { name } }) =>
      several(theme === "victims" ? 4 : random.between(theme === "labels" || theme === "taints" ? 0 : 1, 2), (index) =>
        this.#resident(`${name}-${index}`, name),
      ),
    );
    this.nominees = this.nodes.flatMap(({ metadata: { name } }) => this.#nominees(name, scheduler));
    this.pod = pod(name, {}, { ...this.#anyPod(), ...this.#wishes(), schedulerName: scheduler });
    this.objects = [...this.#storage.objects, ...(this.#about("victims", () => [this.#budget()], 0.6) ?? [])];
  }

  /** Nearly always in the theme's islands, and now and then in the others. */
  #about(theme, make, chance = 0.9) {
    return this.#random.chance(this.theme === theme ? chance : 0.03) ? make() : undefined;
  }

  #pick(...choices) {
    return this.#random.pick(choices);
  }

  #app() {
    return { app: `${this.name}-${this.#pick("web", "web", "db")}` };
  }

  #node(name) {
    const isTight = ["amounts", "containers", "resizes", "nominations", "victims"].includes(this.theme);
    const allocatable = {
      cpu: isTight ? this.#pick("3", "3500m", "4") : "16",
      memory: this.#pick("3Gi", "3G", "16Gi"),
      pods: this.#about("amounts", () => "2", 0.2) ?? "110",
      "ephemeral-storage": this.#pick("300Ti", "600Ti"),
      "hugepages-2Mi": this.#pick("0", "1Gi", "1Gi"),
      [GPU]: this.#pick(undefined, "2", "4"),
    };
    const zone = this.#random.chance(0.9) ? `${this.name}-${this.#pick("a", "b")}` : undefined;
    const labels = {
      island: this.name,
      zone,
      [ZONE]: zone,
      disk: this.#pick("ssd", "hdd", undefined),
      generation: this.#pick("2", "3", "10", "2.5", undefined),
    };
    const taint = () => [{ key: "team", value: this.#pick("a", "b", undefined), effect: this.#pick(...EFFECTS) }];
    const taints = this.#about("taints", taint) ?? this.#about("spread", taint, 0.4);
    return node(name, allocatable, { labels, taints, unschedulable: this.#about("taints", () => true, 0.4) });
  }

  #container(name, more) {
    const requests = {
      cpu: this.#pick("250m", "500m", "1", "1.5"),
      memory: this.#about("amounts", () => this.#pick("1Gi", "1G", "1.5Gi"), 0.6),
      "ephemeral-storage": this.#about("amounts", () => this.#pick("150Ti", "300Ti"), 0.4),
      "hugepages-2Mi": this.#about("amounts", () => "512Mi", 0.3),
      [GPU]: this.#about("amounts", () => this.#pick("1", "2"), 0.3),
    };
    const hostIP = this.#pick(undefined, undefined, "127.0.0.1", "127.0.0.2");
    const port = { containerPort: 80, hostPort: 80, hostIP, protocol: this.#pick("TCP", "TCP", "TCP", "UDP") };
    const ports =
      name === "main"
        ? (this.#about("ports", () => [port]) ?? this.#about("nominations", () => [port], 0.3))
        : undefined;
    return container(JSON.parse(JSON.stringify(requests)), { name, ports, ...more });
  }

  #initContainers() {
    return several(this.#pick(1, 2), (index) =>
      this.#container(`init-${index}`, { restartPolicy: this.#pick("Always", undefined) }),
    );
  }

  /** `write` is `affinityTo` or `antiAffinity`. */
  #podRule(write) {
    const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": this.#pick(...NAMESPACES) } };
    const scopes = [{ namespaces: ["taskfit"] }, { namespaceSelector: {} }, { namespaceSelector }];
    const scope = this.#pick({}, {}, ...scopes, { namespaces: ["taskfit"], namespaceSelector });
    return write(this.#app(), this.#pick(HOSTNAME, "zone"), scope);
  }

  #podAffinity() {
    const terms = several(this.#pick(1, 1, 1, 2), () => this.#podRule(affinityTo).podAffinity[REQUIRED]);
    return { podAffinity: { [REQUIRED]: terms.flat() } };
  }

  #budget() {
    return { ...budget(this.name, this.#app(), 1), status: { disruptionsAllowed: this.#pick(0, 0, 1) } };
  }

  /** kube-scheduler heeds only the nominations of its own pods. These select no node, and so stay pending. */
  #nominees(nominatedNodeName, schedulerName) {
    const waiting = { priorityClassName: PATIENT_CLASS.metadata.name, nodeSelector: { island: "none" } };
    const spec = { ...this.#anyPod(), ...waiting, schedulerName, status: { nominatedNodeName } };
    return this.#about("nominations", () => [pod(`${nominatedNodeName}-nominee`, {}, spec)]) ?? [];
  }

  #anyPod() {
    const initContainers = this.#about("containers", () => this.#initContainers(), 0.7);
    const podLevel = () => ({ [this.#pick("requests", "limits")]: { cpu: this.#pick("1500m", "2") } });
    return {
      namespace: STORAGE_THEMES.includes(this.theme) ? "default" : this.#pick(...NAMESPACES),
      labels: this.#app(),
      containers: [this.#container("main")],
      initContainers,
      resources: initContainers || this.theme !== "containers" ? undefined : podLevel(),
      runtimeClassName: this.#about("containers", () => RUNTIME_CLASS.metadata.name, 0.3),
      affinity:
        this.#about("anti-affinity", () => this.#podRule(antiAffinity), 0.7) ??
        this.#about("nominations", () => this.#podRule(antiAffinity), 0.3),
    };
  }

  #resizeStatus() {
    const [actual, allocated] = several(2, () => ({ cpu: this.#pick("250m", "1", "2") }));
    const pending = { type: "PodResizePending", status: "True", reason: this.#pick("Infeasible", "Deferred") };
    const containerStatuses = [{ name: "main", resources: { requests: actual }, allocatedResources: allocated }];
    return { containerStatuses, conditions: [pending] };
  }

  #resident(name, nodeName) {
    const finished = this.#random.chance(0.1) ? { phase: this.#pick("Succeeded", "Failed") } : undefined;
    const status = finished ?? this.#about("resizes", () => this.#resizeStatus());
    // No two start together, so that there is one right choice of victims.
    const startTime = new Date(Date.UTC(2020, 0, this.#random.between(1, 28), this.#started++)).toISOString();
    const priorityClassName = this.#pick("lowest", "low", undefined, undefined, undefined, "middle", "high");
    const more = { ...this.#storage.volumesOfResident(), priorityClassName, status: { ...status, startTime } };
    return resident(name, nodeName, {}, { ...this.#anyPod(), ...more });
  }

  #nodeAffinity() {
    const expressions = () => several(this.#pick(1, 2), () => this.#pick(...EXPRESSIONS));
    const affinity = nodeAffinity(...several(this.#pick(1, 2), expressions));
    const [term] = affinity.nodeAffinity[REQUIRED].nodeSelectorTerms;
    if (this.#random.chance(0.2)) term.matchFields = [is("metadata.name", this.#pick("In", "NotIn"), `${this.name}-0`)];
    return affinity;
  }

  #spread() {
    return spreadOver(this.#pick(HOSTNAME, "zone"), this.#app(), {
      maxSkew: this.#pick(1, 1, 1, 2),
      minDomains: this.#pick(undefined, undefined, 4),
      nodeAffinityPolicy: this.#pick(undefined, undefined, "Ignore"),
      nodeTaintsPolicy: this.#pick(undefined, "Honor"),
    });
  }

  #wishes() {
    const affinity =
      this.#about("labels", () => this.#nodeAffinity()) ?? this.#about("affinity", () => this.#podAffinity(), 1);
    return {
      ...this.#storage.volumesOfPod(),
      priorityClassName: this.#pick(undefined, undefined, "low", "middle", "high", PATIENT_CLASS.metadata.name),
      ...(affinity && { affinity }),
      nodeSelector: { island: this.name, disk: this.#about("labels", () => "ssd", 0.2) },
      tolerations: this.#about("taints", () => [this.#pick(...TOLERATIONS)]),
      topologySpreadConstraints: this.#about("spread", () => [this.#spread()], 1),
    };
  }
}
