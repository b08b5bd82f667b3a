// The objects in manifests and in kubectl's lists, before anything has checked them.

import { type Fields, isObject } from "../../support/objects.js";
import type { Documents } from "../documents.js";
import { at, expected } from "../errors.js";
import type { Kind } from "../types.js";

export interface Located {
  object: Fields;
  /** With its group, if that is not one of Kubernetes' own: "Job.batch.volcano.sh". */
  kind: string;
  /** "items[3]" in a list. In a manifest, where counting is hard, "Deployment web". */
  place: string;
}

const OWN_GROUPS = ["", "apps", "batch", "extensions", "autoscaling"];

/** The value at a path in an unchecked object, or undefined. */
export function dig(value: unknown, ...path: string[]): unknown {
  return path.reduce((found, name) => (isObject(found) ? found[name] : undefined), value) ?? undefined;
}

export function listAt(value: unknown, ...path: string[]): unknown[] {
  const list = dig(value, ...path);
  return Array.isArray(list) ? list : [];
}

function itemsOf(document: unknown): unknown[] | undefined {
  if (Array.isArray(document)) return document;
  const items = isObject(document) ? document.items : undefined;
  if (Array.isArray(items)) return items;
  return items === null ? [] : undefined;
}

/** Like specs, objects may be listed under "workers", "types" or "tasks". */
function listFor(document: unknown, kind: Kind): unknown {
  const list = dig(document, kind);
  return Array.isArray(list) ? list : document;
}

export function isKubernetes({ values }: Documents, kind: Kind): boolean {
  const isOne = (value: unknown): boolean => dig(value, "apiVersion") !== undefined || isObject(dig(value, "metadata"));
  return values.map((document) => listFor(document, kind)).some((value) => isOne(value) || isOne(itemsOf(value)?.[0]));
}

/** The API server leaves out the kinds in its own lists, such as a PodList. */
function impliedKindOf(object: Fields, list: unknown): string {
  const listed = /^(.+)List$/.exec(String(dig(list, "kind")))?.[1];
  if (listed) return listed;
  if (dig(object, "spec", "containers")) return "Pod";
  const isWorkload = dig(object, "spec", "template") ?? dig(object, "spec", "jobTemplate");
  return isObject(object.metadata) && !isWorkload ? "Node" : "(no kind)";
}

function kindOf(object: Fields, list: unknown): string {
  const kind = typeof object.kind === "string" ? object.kind : impliedKindOf(object, list);
  const group = /^(.*)\//.exec(String(object.apiVersion))?.[1] ?? "";
  return OWN_GROUPS.includes(group) ? kind : `${kind}.${group}`;
}

function* objectsIn(value: unknown, place: string, list: unknown): Generator<Located> {
  const items = itemsOf(value);
  if (items && (list === undefined || dig(value, "kind") === "List") && !place.includes("].items[")) {
    for (const [index, item] of items.entries())
      yield* objectsIn(item, `${place && `${place}.`}items[${index}]`, value);
  } else if (isObject(value)) yield { object: value, kind: kindOf(value, list), place };
  else throw at(place || "the document", expected("an object", value));
}

/** `describe` names an object that is a document of its own. */
export function objectsOf({ values, lines }: Documents, kind: Kind, describe: (located: Located) => string): Located[] {
  return values.flatMap((value, index) => {
    const document = listFor(value, kind);
    const position = lines ? `line ${lines[index]}` : `document ${index + 1}`;
    if (itemsOf(document)) return [...objectsIn(document, values.length > 1 ? position : "", undefined)];
    const objects = [...objectsIn(document, position, undefined)];
    return objects.map((located) => (lines ? located : { ...located, place: describe(located) || position }));
  });
}

export function namespaceOf(object: Fields): string {
  return String(dig(object, "metadata", "namespace") || "default");
}

/** An object that is yet to be created may have only the start of its name. */
export function nameOf(object: Fields): string | undefined {
  const prefix = dig(object, "metadata", "generateName");
  const name = dig(object, "metadata", "name") ?? (typeof prefix === "string" ? prefix.replace(/-$/, "") : undefined);
  return typeof name === "string" && name !== "" ? name : undefined;
}

export function ownersOf(object: Fields): { kind: string; name: string }[] {
  const owners = listAt(object, "metadata", "ownerReferences");
  return owners.map((owner) => ({ kind: String(dig(owner, "kind")), name: String(dig(owner, "name")) }));
}

/** The same for an object, and for a reference to it from its namespace. */
export function keyOf(from: Fields, kind: unknown, name: unknown): string {
  return `${namespaceOf(from)}/${kind}/${name}`;
}
