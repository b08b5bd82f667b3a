// What `kubectl get nodes` and `kubectl get pods` print, with `-o json` or `-o yaml`.

import { toTaskSpec, toWorkerSpec } from "../manifests/index.js";
import { NODE_NAME } from "../manifests/node-rules.js";
import { plural } from "../support/format.js";
import { type Fields, isObject } from "../support/objects.js";
import { showName } from "../support/text.js";
import type { Collector, Entry } from "./collector.js";
import { at, expected, inEntry, inputError, inside } from "./errors.js";
import { Timeline } from "./times.js";

export const HOST_NAME = "kubernetes.io/hostname";

/** The value at a path in an unchecked object, or undefined. */
function dig(value: unknown, ...path: string[]): unknown {
  return path.reduce((found, name) => (isObject(found) ? found[name] : undefined), value);
}

function listAt(value: unknown, ...path: string[]): unknown[] {
  const list = dig(value, ...path);
  return Array.isArray(list) ? list : [];
}

export function isKubernetes(document: unknown, firstItem: unknown): boolean {
  return dig(document, "apiVersion") !== undefined || isObject(dig(firstItem, "metadata"));
}

/** The API server leaves out the kinds in its own lists. */
function kindOf(item: Fields): string {
  if (typeof item.kind === "string") return item.kind;
  return dig(item, "spec", "containers") ? "Pod" : "Node";
}

function nodeEntry(node: Fields, { kind }: Collector): Entry {
  const { id, ...spec } = toWorkerSpec(node);
  if (kind !== "types") return { id, spec };
  // These labels name one node, so they are not part of its type.
  const { [NODE_NAME]: _, [HOST_NAME]: __, ...labels } = spec.labels ?? {};
  return { id, spec: { ...spec, labels } };
}

/** A pod lasts from its start to the end of its last container. */
function timesOf(pod: Fields, isFinished: boolean, timeline: Timeline): Pick<Entry, "arrival" | "duration"> {
  const read = (field: string, value: unknown): number | undefined =>
    value === undefined || value === null ? undefined : inside(field, () => timeline.moment(String(value)));
  const arrival = read("metadata.creationTimestamp", dig(pod, "metadata", "creationTimestamp"));
  if (!isFinished) return { arrival };
  const start = read("status.startTime", dig(pod, "status", "startTime")) ?? arrival;
  if (start === undefined) return { duration: 0 };
  const ends = listAt(pod, "status", "containerStatuses").map(
    (status) => read("status.containerStatuses", dig(status, "state", "terminated", "finishedAt")) ?? start,
  );
  return { arrival, duration: Math.max(start, ...ends) - start };
}

function daemonSetOf(pod: Fields): string | undefined {
  const owner = listAt(pod, "metadata", "ownerReferences").find((entry) => dig(entry, "kind") === "DaemonSet");
  return owner ? `${dig(pod, "metadata", "namespace") ?? "default"}/${dig(owner, "name")}` : undefined;
}

class PodReader {
  readonly #timeline = new Timeline();
  readonly #unchecked: string[] = [];
  #finished = 0;

  entryOf(pod: Fields, { options }: Collector): Entry | undefined {
    const { task, unsupported, node, isFinished } = toTaskSpec(pod);
    const { id, ...spec } = task;
    if (isFinished && !options.times) {
      this.#finished++;
      return undefined;
    }
    if (unsupported) this.#unchecked.push(`${unsupported} of ${showName(id)}`);
    const times = options.times ? timesOf(pod, isFinished, this.#timeline) : undefined;
    return { id, spec, pod: { node, daemonSet: daemonSetOf(pod) }, ...times };
  }

  notes(): string[] {
    const notes = this.#finished > 0 ? [`left out ${plural(this.#finished, "finished pod")}`] : [];
    const [example] = this.#unchecked;
    if (example)
      notes.push(`not checked: a constraint in ${plural(this.#unchecked.length, "pod")}, such as ${example}`);
    return notes;
  }
}

export function readKubernetes(items: readonly unknown[], collector: Collector): void {
  const [wanted, opposite] = collector.kind === "tasks" ? ["Pod", "Node"] : ["Node", "Pod"];
  const pods = new PodReader();
  const others: string[] = [];
  const { describe } = collector;
  collector.format = "kubernetes";
  collector.describe = (index) => describe(index).replace(collector.kind, "items");

  function entryAt(item: Fields, index: number): Entry | undefined {
    try {
      return wanted === "Pod" ? pods.entryOf(item, collector) : nodeEntry(item, collector);
    } catch (error) {
      throw inEntry(collector.describe(index), error);
    }
  }

  for (const [index, item] of items.entries()) {
    if (!isObject(item)) throw at(collector.describe(index), expected("an object", item));
    if (kindOf(item) !== wanted) others.push(kindOf(item));
    const entry = kindOf(item) === wanted ? entryAt(item, index) : undefined;
    if (entry) collector.add(entry, index);
  }

  const kinds = [...new Set(others)].map(showName).join(", ");
  if (others.length > 0 && others.length === items.length)
    throw inputError(
      `expected objects of the kind ${wanted}, got ${kinds}${kinds === opposite ? ". Are the files swapped?" : ""}`,
    );
  // One file may serve as both: `kubectl get nodes,pods`.
  if (others.some((kind) => kind !== opposite))
    collector.notes.push(`read only the kind ${wanted}, and left out ${kinds}`);
  collector.notes.push(...pods.notes());
}
