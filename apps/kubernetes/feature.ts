// A part of the scheduler that needs more than nodes and pods. It is off while the role does not allow all that it needs.

import type { KubeObject } from "../manifests/objects.js";
import { accessTo, type Permission } from "./api/access.js";
import { backoffMs, sleep } from "./api/backoff.js";
import type { ApiClient } from "./api/client.js";
import type { Resource } from "./api/resources.js";
import { type Observer, Watch, type WatchState } from "./api/watch.js";
import { log } from "./log.js";

const REVIEW_AGAIN_MS = 30_000;

export type FeatureState = "starting" | WatchState;

export interface FeatureSpec {
  /** What happens while it is off. */
  otherwise: string;
  watches: [Resource, Observer<KubeObject>][];
  writes?: Permission[];
}

/** The worst of its watches' states is a feature's. */
const WORST_FIRST: FeatureState[] = ["starting", "forbidden", "absent", "failing", "current"];

function describe(permissions: Permission[]): string {
  const verbsByResource = new Map<string, string[]>();
  for (const [verb, { name, group }] of permissions) {
    const resource = group ? `${name}.${group}` : name;
    verbsByResource.set(resource, [...(verbsByResource.get(resource) ?? []), verb]);
  }
  return Array.from(verbsByResource, ([resource, verbs]) => `${verbs.join(", ")} ${resource}`).join("; ");
}

export class Feature {
  #state: FeatureState = "starting";
  #hasSaidWhatIsMissing = false;
  readonly #client: ApiClient;
  readonly #spec: FeatureSpec;
  readonly #onReport: (resource: Resource | undefined, state: WatchState) => void;

  /** `onReport` is called whenever the state is confirmed or changed, with the watch that did so. */
  constructor(
    client: ApiClient,
    spec: FeatureSpec,
    onReport: (resource: Resource | undefined, state: WatchState) => void,
  ) {
    this.#client = client;
    this.#spec = spec;
    this.#onReport = onReport;
  }

  get state(): FeatureState {
    return this.#state;
  }

  get isOn(): boolean {
    return this.#state === "current";
  }

  /** Ends when the client is closed. */
  async run(): Promise<void> {
    await this.#untilAllowed();
    const states = this.#spec.watches.map((): FeatureState => "starting");
    const watches = this.#spec.watches.map(([resource, observer], index) => {
      return new Watch(this.#client, resource, observer, (state) => {
        states[index] = state;
        this.#state = WORST_FIRST.find((worst) => states.includes(worst)) as FeatureState;
        if (state === "forbidden")
          this.#sayMissing([
            ["list", resource],
            ["watch", resource],
          ]);
        this.#onReport(resource, state);
      });
    });
    await Promise.all(watches.map((watch) => watch.run()));
  }

  /** It goes on asking, so that a role can be upgraded without a restart. */
  async #untilAllowed(): Promise<void> {
    const { watches, writes = [] } = this.#spec;
    const reads = watches.flatMap(([resource]) => ["list", "watch"].map((verb): Permission => [verb, resource]));
    const missing: Permission[] = [];
    // In turn, since a question costs far less than a connection.
    for (const permission of [...reads, ...writes]) {
      if (!(await this.#isAllowed(permission))) missing.push(permission);
    }
    if (missing.length === 0) return;
    this.#sayMissing(missing);
    this.#state = "forbidden";
    this.#onReport(undefined, "forbidden");
    for (const permission of missing) {
      while (!(await this.#isAllowed(permission))) await sleep(REVIEW_AGAIN_MS, this.#client.closed);
    }
    if (!this.#client.closed.aborted) log(`The role now allows: ${describe(missing)}`);
  }

  /** Where the question itself is not allowed, the requests will tell. */
  async #isAllowed(permission: Permission): Promise<boolean> {
    const { closed } = this.#client;
    for (let failures = 1; !closed.aborted; failures++) {
      try {
        return (await accessTo(this.#client, permission)) !== "denied";
      } catch {
        await sleep(Math.max(backoffMs(failures), this.#client.throttledMs), closed);
      }
    }
    return true;
  }

  #sayMissing(permissions: Permission[]): void {
    if (!this.#hasSaidWhatIsMissing) log(`${this.#spec.otherwise}, as the role lacks: ${describe(permissions)}`);
    this.#hasSaidWhatIsMissing = true;
  }
}
