// Everything that the scheduler watches, and whether it is up to date.

import type { Cluster } from "../manifests/index.js";
import type { DisruptionBudget, KubeObject, Node, Pod } from "../manifests/objects.js";
import type { Storage } from "../manifests/volumes/storage.js";
import type { ApiClient } from "./api/client.js";
import * as resources from "./api/resources.js";
import { type Observer, Watch, type WatchState } from "./api/watch.js";
import { Feature, type FeatureSpec } from "./feature.js";
import type { Metrics } from "./metrics.js";

export interface Observers {
  nodes: Observer<Node>;
  pods: Observer<Pod>;
  podGroups: Observer<KubeObject>;
  /** Only for a scheduler that preempts. */
  budgets: Observer<DisruptionBudget> | undefined;
  /** A watch has started or failed. `isNews` if a feature has come on or gone off with that. */
  onReport(isNews: boolean): void;
}

function volumesFeature(storage: Storage): FeatureSpec {
  return {
    otherwise: "Pods with volume claims will stay pending",
    watches: [
      [resources.CLAIMS, storage.claims],
      [resources.VOLUMES, storage.volumes],
      [resources.STORAGE_CLASSES, storage.classes],
      [resources.CSI_NODES, storage.csiNodes],
      [resources.CSI_DRIVERS, storage.drivers],
      [resources.STORAGE_CAPACITIES, storage.capacities],
      [resources.VOLUME_ATTACHMENTS, storage.attachments],
    ],
    writes: [
      ["update", resources.CLAIMS],
      ["update", resources.VOLUMES],
    ],
  };
}

function isExpected({ state }: Feature): boolean {
  return state === "current" || state === "failing";
}

export class Watches {
  readonly gangs: Feature;
  readonly preemption: Feature | undefined;
  readonly #volumes: Feature;
  readonly #namespaces: Feature;
  readonly #features: Feature[] = [];
  readonly #essential: { run(): Promise<void> }[];
  readonly #current = new Set<resources.Resource>();
  #featureStates = "";
  readonly #client: ApiClient;
  readonly #cluster: Cluster;
  readonly #observers: Observers;
  readonly #metrics: Metrics;

  constructor(client: ApiClient, cluster: Cluster, observers: Observers, metrics: Metrics) {
    this.#client = client;
    this.#cluster = cluster;
    this.#observers = observers;
    this.#metrics = metrics;
    this.#essential = [this.#watch(resources.NODES, observers.nodes), this.#watch(resources.PODS, observers.pods)];
    this.#volumes = this.#feature(volumesFeature(cluster.storage));
    this.#namespaces = this.#feature({
      otherwise: "Pods that require a namespaceSelector will stay pending",
      watches: [[resources.NAMESPACES, cluster.namespaces]],
    });
    this.gangs = this.#feature({
      otherwise: "A PodGroup's pods will be scheduled one by one",
      watches: [[resources.POD_GROUPS, observers.podGroups]],
    });
    this.preemption =
      observers.budgets &&
      this.#feature({
        otherwise: "No pod will be preempted",
        watches: [[resources.DISRUPTION_BUDGETS, observers.budgets]],
        writes: [["delete", resources.PODS]],
      });
  }

  /** Nodes and pods are known as they are now. A feature that fails later holds up only the pods that need it. */
  get areCurrent(): boolean {
    return this.#current.size === this.#essential.length && this.#features.every(({ state }) => state !== "starting");
  }

  /** Whether the pod cannot be judged until a watch that is failing resumes. A kind that is turned off may never. */
  holdsUp(pod: Pod): boolean {
    if (this.#volumes.state !== "failing" && this.#namespaces.state !== "failing") return false;
    const expected = { pods: true, storage: isExpected(this.#volumes), namespaces: isExpected(this.#namespaces) };
    return this.#cluster.wouldGainFrom(expected, pod);
  }

  /** Ends when the client is closed. */
  async run(): Promise<void> {
    await Promise.all([...this.#essential, ...this.#features].map((each) => each.run()));
  }

  #watch<T extends KubeObject>(resource: resources.Resource, observer: Observer<T>): Watch<T> {
    return new Watch(this.#client, resource, observer, (state) => {
      if (state === "current") this.#current.add(resource);
      else this.#current.delete(resource);
      this.#report(resource, state);
    });
  }

  #feature(spec: FeatureSpec): Feature {
    const feature = new Feature(this.#client, spec, (resource, state) => this.#report(resource, state));
    this.#features.push(feature);
    return feature;
  }

  #report(resource: resources.Resource | undefined, state: WatchState): void {
    if (resource && state === "failing") this.#metrics.noteWatchFailure(resource.name);
    this.#cluster.known.storage = this.#volumes.isOn;
    this.#cluster.known.namespaces = this.#namespaces.isOn;
    const before = this.#featureStates;
    this.#featureStates = String(this.#features.map((feature) => feature.state));
    this.#observers.onReport(before !== this.#featureStates);
  }
}
