// The PodGroup of kubernetes-sigs/scheduler-plugins. Its definition may be anyone's, so nothing in one is trusted.

import { parseQuantity, type Quantity, TaskfitError } from "taskfit";
import { type KubeObject, labelOf, namespaceOf, type Pod } from "../manifests/objects.js";
import { isObject } from "../support/objects.js";
import { show, showName } from "../support/text.js";

const GROUP_LABEL = "scheduling.x-k8s.io/pod-group";
const WITHIN_ANNOTATION = "taskfit/within";
/** A prefix of 253 characters, a slash, and a name of 63. */
const LABEL_KEY = /^([a-z0-9][a-z0-9.-]{0,252}\/)?[A-Za-z0-9][\w.-]{0,62}$/;

export interface PodGroup extends KubeObject {
  spec?: { minMember?: unknown; minResources?: unknown };
}

export interface Quorum {
  minMember: number;
  /** What must be free in the whole cluster before the first member is bound. */
  minResources: [name: string, amount: number][];
}

export function groupKeyOf(pod: Pod): string | undefined {
  const name = labelOf(pod.metadata.labels, GROUP_LABEL);
  return name ? `${namespaceOf(pod)}/${name}` : undefined;
}

/** The node label of which all its members' nodes must have one value. */
export function withinOf(group: KubeObject | undefined): string | undefined {
  return labelOf(group?.metadata.annotations, WITHIN_ANNOTATION);
}

function amountOrNaN(quantity: unknown): number {
  try {
    return parseQuantity(quantity as Quantity);
  } catch (error) {
    if (error instanceof TaskfitError) return Number.NaN;
    throw error;
  }
}

/** Or, if it makes no sense, what is wrong with it. */
export function quorumOf(group: PodGroup): Quorum | string {
  const { spec } = group;
  const within = withinOf(group);
  const minMember = spec?.minMember ?? 1;
  const listed = spec?.minResources ?? {};
  if (typeof minMember !== "number" || !Number.isInteger(minMember) || minMember < 0)
    return `spec.minMember: expected a whole number of 0 or more, got ${show(minMember)}`;
  if (within !== undefined && !LABEL_KEY.test(within))
    return `metadata.annotations.${WITHIN_ANNOTATION}: expected the key of a node label, got ${show(within)}`;
  if (!isObject(listed)) return `spec.minResources: expected an object, got ${show(listed)}`;
  const minResources: Quorum["minResources"] = [];
  for (const [name, quantity] of Object.entries(listed)) {
    const amount = amountOrNaN(quantity);
    if (Number.isNaN(amount)) return `spec.minResources.${showName(name)}: expected a quantity, got ${show(quantity)}`;
    // Nodes count their pods apart from their resources.
    if (name !== "pods") minResources.push([name, amount]);
  }
  return { minMember, minResources };
}
