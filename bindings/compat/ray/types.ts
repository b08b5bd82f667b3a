export type Resources = Record<string, number>;

export interface ResourceRequest {
  /** Granted together or not at all. */
  bundles: Resources[];
  /** The default is `"PACK"`. */
  strategy?: string;
}

/** A lease, which is its request in normal form. Equal leases stand for each other. */
export interface AcquiredResources {
  /** Without amounts of 0, and without the first bundle if that was empty. */
  bundles: Resources[];
  strategy: string;
  headBundleIsEmpty: boolean;
}

export interface LaunchOptions {
  numCpus: number;
  numGpus: number;
  memory: number;
  /** All but `CPU`, `GPU` and `memory`. */
  resources: Resources;
}
