// Node labels and taints, and the pods' selectors and tolerations that match them.

import type { Condition, Selector, TaskSpec } from "taskfit";
import type { Labels, Node, NodeSelectorTerm, Pod, Requirement, Taint, Toleration } from "./objects.js";

// Labels that taskfit adds. A Kubernetes label key cannot contain a space, so these never clash with one.
export const NODE_NAME = "node name";
const asInteger = (key: string): string => `${key} as an integer`;
const asSoftTaint = (key: string): string => `soft taint ${key}`;

const INTEGER = /^\d{1,19}$/;
const HARD_EFFECTS = ["NoSchedule", "NoExecute"];
const SOFT_EFFECT = "PreferNoSchedule";
const CORDON: Taint = { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" };
/** Three times the heaviest node affinity, since kube-scheduler too puts soft taints first. */
const SOFT_TAINT_WEIGHT = 300;

export type Preference = NonNullable<TaskSpec["prefer"]>[number];

export function softTaintsOf({ spec }: Node): Taint[] {
  return spec?.taints?.filter(({ effect }) => effect === SOFT_EFFECT) ?? [];
}

export function labelsOf(node: Node): Labels {
  const labels: Labels = { ...node.metadata.labels, [NODE_NAME]: node.metadata.name };
  // Gt and Lt fail on a value such as 1.5, which the engine would compare.
  for (const [key, value] of Object.entries(node.metadata.labels ?? {})) {
    if (INTEGER.test(value)) labels[asInteger(key)] = value;
  }
  for (const { key, value } of softTaintsOf(node)) labels[asSoftTaint(key)] = value ?? "";
  return labels;
}

/** As `effect:key=value`, so that a prefix can stand for any value or key. */
function nameOf({ effect, key, value }: Taint): string {
  return `${effect}:${key}=${value ?? ""}`;
}

export function isCordon(taint: string): boolean {
  return taint === nameOf(CORDON);
}

/** A cordon counts as a taint. */
export function taintsOf({ spec }: Node): string[] {
  const taints = [...(spec?.taints ?? []), ...(spec?.unschedulable ? [CORDON] : [])];
  const hard = taints.filter(({ effect }) => HARD_EFFECTS.includes(effect));
  return [...new Set(hard.map(nameOf))];
}

function isEquality({ operator }: Toleration): boolean {
  return !operator || operator === "Equal";
}

export function tolerationsOf({ spec }: Pod): TaskSpec["tolerations"] {
  if (!spec.tolerations) return undefined;
  const tolerated: TaskSpec["tolerations"] = [];
  for (const toleration of spec.tolerations) {
    const { key, operator, value } = toleration;
    for (const effect of HARD_EFFECTS) {
      if (toleration.effect && toleration.effect !== effect) continue;
      if (operator === "Exists") tolerated.push({ prefix: key ? `${effect}:${key}=` : `${effect}:` });
      else if (isEquality(toleration)) tolerated.push(`${effect}:${key}=${value ?? ""}`);
    }
  }
  return tolerated;
}

/** A preference for the nodes that lack the PreferNoSchedule taint with this key, unless the pod tolerates it. */
export function avoidanceOf({ spec }: Pod, taintKey: string): Preference[] {
  const relevant = (spec.tolerations ?? []).filter(
    ({ key, effect }) => (!key || key === taintKey) && (!effect || effect === SOFT_EFFECT),
  );
  if (relevant.some(({ operator }) => operator === "Exists")) return [];
  const label = asSoftTaint(taintKey);
  const values = relevant.filter(isEquality).map(({ value }) => value ?? "");
  return [{ selector: [{ [label]: { exists: false } }, { [label]: values }], weight: SOFT_TAINT_WEIGHT }];
}

/** The engine takes one condition for each key, so a term's requirements on one key are merged here. */
interface KeyTests {
  oneOf?: string[];
  not?: string[];
  exists?: boolean;
  gt?: number;
  lt?: number;
}

function intersection(some: string[], others: string[]): string[] {
  const allowed = new Set(others);
  return some.filter((value) => allowed.has(value));
}

function gather(tests: KeyTests, { operator, values }: Requirement): void {
  const listed = values ?? [];
  const isComparison = operator === "Gt" || operator === "Lt";
  const hasBound = listed.length === 1 && INTEGER.test(listed[0] as string);
  if (operator === "In") tests.oneOf = tests.oneOf ? intersection(tests.oneOf, listed) : listed;
  else if (operator === "NotIn") tests.not = tests.not?.concat(listed) ?? listed;
  else if (operator === "Exists" && tests.exists !== false) tests.exists = true;
  else if (operator === "DoesNotExist" && tests.exists !== true) tests.exists = false;
  else if (!isComparison || !hasBound) tests.oneOf = [];
  else if (operator === "Gt") tests.gt = Math.max(tests.gt ?? -Infinity, Number(listed[0]));
  else tests.lt = Math.min(tests.lt ?? Infinity, Number(listed[0]));
}

function toCondition(tests: KeyTests): Condition {
  if (!tests.oneOf) return tests;
  if (tests.exists === false) return [];
  const excluded = new Set(tests.not);
  return tests.oneOf.filter((value) => !excluded.has(value));
}

export function allOf(requirements: Requirement[]): Record<string, Condition> {
  const byKey = new Map<string, KeyTests>();
  for (const requirement of requirements) {
    const { key, operator } = requirement;
    const label = operator === "Gt" || operator === "Lt" ? asInteger(key) : key;
    const tests = byKey.get(label) ?? {};
    gather(tests, requirement);
    byKey.set(label, tests);
  }
  const conditions: Record<string, Condition> = {};
  for (const [label, tests] of byKey) conditions[label] = toCondition(tests);
  return conditions;
}

export function equalities(labels: Labels | undefined): Requirement[] {
  return Object.entries(labels ?? {}).map(([key, value]) => ({ key, operator: "In", values: [value] }));
}

/** `metadata.name` is the only field that a term may match. */
function requirementsOf(term: NodeSelectorTerm | undefined): Requirement[] {
  const onName = term?.matchFields?.map((requirement) => ({ ...requirement, key: NODE_NAME }));
  return [...(term?.matchExpressions ?? []), ...(onName ?? [])];
}

/** The pod's node selector and required node affinity, and whatever else must hold. An empty term matches no node. */
export function selectorOf({ spec }: Pod, also: Requirement[] = []): Selector | undefined {
  const required = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  const common = spec.nodeSelector ? [...equalities(spec.nodeSelector), ...also] : also;
  if (!required) return common.length > 0 ? allOf(common) : undefined;
  const terms = (required.nodeSelectorTerms ?? []).map(requirementsOf).filter((term) => term.length > 0);
  return terms.map((term) => allOf([...term, ...common]));
}

export function preferencesOf({ spec }: Pod): Preference[] | undefined {
  return spec.affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution?.flatMap(
    ({ weight, preference }) => {
      const term = requirementsOf(preference);
      return term.length > 0 && weight > 0 ? [{ selector: allOf(term), weight }] : [];
    },
  );
}
