// Manifests, what `helm template` prints, and what `kubectl get` prints with `-o json` or `-o yaml`.

import { checkNode, toWorkerSpec } from "../../manifests/index.js";
import { formatList } from "../../support/format.js";
import { showName } from "../../support/text.js";
import type { Collector, Entry } from "../collector.js";
import type { Documents } from "../documents.js";
import { inEntry, inputError } from "../errors.js";
import { dig, type Located, nameOf, objectsOf } from "./objects.js";
import { isRunnable, readPods } from "./pods.js";

export { isKubernetes } from "./objects.js";

const MAX_KINDS_LISTED = 20;

function isNode({ kind }: Located): boolean {
  return kind === "Node";
}

function describe({ object, kind }: Located): string {
  const name = nameOf(object);
  return name === undefined ? "" : `${showName(kind)} ${showName(name)}`;
}

function listKinds(objects: readonly Located[]): string {
  const kinds = [...new Set(objects.map(({ kind }) => kind.replace(/\.(\w+\.)*k8s\.io$|\.policy$/, "")))];
  return formatList(kinds.slice(0, MAX_KINDS_LISTED).map(showName), kinds.length);
}

function nodeEntry({ object, place }: Located): Entry {
  try {
    const { id, ...spec } = toWorkerSpec(object);
    return { id, spec, node: checkNode(object) };
  } catch (error) {
    throw inEntry(place, error);
  }
}

function readNodes(objects: readonly Located[], collector: Collector): void {
  for (const [origin, located] of objects.entries()) {
    if (isNode(located)) collector.add(nodeEntry(located), origin);
  }
}

export function readKubernetes(documents: Documents, collector: Collector): void {
  const objects = objectsOf(documents, collector.kind, describe);
  const isForTasks = collector.kind === "tasks";
  const [isWanted, isOpposite] = isForTasks ? [isRunnable, isNode] : [isNode, isRunnable];
  if (objects.length > 0 && !objects.some(isWanted)) {
    const advice = objects.some(isOpposite) ? ". Are the files swapped?" : "";
    throw inputError(`expected ${isForTasks ? "pods or workloads" : "nodes"}, got ${listKinds(objects)}${advice}`);
  }
  collector.format = "kubernetes";
  collector.hasPods = objects.some(({ kind }) => kind === "Pod");
  collector.describe = (origin) => objects[origin]?.place ?? "";
  // One file may serve as both: `kubectl get nodes,pods`.
  const others = objects.filter((located) => !isWanted(located) && !isOpposite(located));
  if (others.length > 0) collector.notes.push(`left out the objects of other kinds: ${listKinds(others)}`);
  if (documents.values.some((list) => dig(list, "metadata", "continue")))
    collector.notes.push("this is only one page of a longer list, as it has metadata.continue. kubectl get prints all");
  if (isForTasks) readPods(objects, collector);
  else readNodes(objects, collector);
}
