// The types that a plan may choose from: those with a price, or one for each kind of worker in an inventory.

import type { TaskSpec, WorkerType } from "taskfit";
import type { TaskFile, TypeFile } from "../../files/index.js";
import { NODE_NAME } from "../../manifests/node-rules.js";
import { formatCount, plural } from "../../support/format.js";
import { isObject } from "../../support/objects.js";
import { showName } from "../../support/text.js";
import { withNotes } from "../tasks.js";
import { HOST_NAME } from "./pods.js";

function keepTypes(types: TypeFile, isKept: (type: WorkerType) => boolean): TypeFile {
  const kept = [...types.specs.keys()].filter((index) => isKept(types.specs[index] as WorkerType));
  const specs = kept.map((index) => types.specs[index] as WorkerType);
  return { ...types, specs, placeOf: (index) => types.placeOf(kept[index] as number) };
}

/** In a price list, a type with no price is not on sale. In a list of specs it costs 1, as in the API. */
function onSale(types: TypeFile): TypeFile {
  const unpriced = types.specs.filter(({ cost }) => cost === undefined);
  if (types.format === "list" || !unpriced[0] || unpriced.length === types.specs.length) return types;
  const example = `${unpriced.length > 1 ? ", such as" : ":"} ${showName(unpriced[0].id)}`;
  const priced = keepTypes(types, ({ cost }) => cost !== undefined);
  return withNotes(priced, [`left out ${plural(unpriced.length, "type")} with no price${example}`]);
}

/** These labels name one node, so they are no part of its type. */
function withoutNodeNames(types: TypeFile): TypeFile {
  if (types.format !== "kubernetes") return types;
  const specs = types.specs.map((type) => {
    const { [NODE_NAME]: _, [HOST_NAME]: __, ...labels } = type.labels ?? {};
    return { ...type, labels };
  });
  return { ...types, specs };
}

/** The specs are unchecked, so any field may have any shape. */
function labelsUsedBy(specs: readonly TaskSpec[]): Set<unknown> {
  const keys = new Set<unknown>();
  for (const { selector, prefer, spread } of new Set(specs)) {
    const terms = [selector, ...[prefer].flat().map((preference) => preference?.selector)].flat();
    for (const key of terms.flatMap((term) => (isObject(term) ? Object.keys(term) : []))) keys.add(key);
    for (const rule of [spread].flat()) keys.add(rule?.by);
  }
  return keys;
}

/** Workers with no price of their own are one type if they differ only in what no task asks about, such as a serial. */
function distinctFor(types: TypeFile, { specs }: TaskFile): TypeFile {
  const used = labelsUsedBy(specs);
  const kinds = new Set<string>();
  const distinct = keepTypes(types, ({ id, labels, ...rest }) => {
    if (rest.cost !== undefined || rest.max !== undefined) return true;
    const telling = isObject(labels)
      ? Object.entries(labels)
          .filter(([key]) => used.has(key))
          .sort()
      : (labels ?? []);
    return kinds.size < kinds.add(JSON.stringify([telling, rest])).size;
  });
  if (distinct.specs.length === types.specs.length) return types;
  const counts = `${formatCount(types.specs.length)} workers as ${plural(distinct.specs.length, "type")}`;
  return withNotes(distinct, [`took ${counts}, each named after the first of its kind`]);
}

export function catalogueOf(types: TypeFile, tasks: TaskFile): TypeFile {
  const catalogue = distinctFor(withoutNodeNames(onSale(types)), tasks);
  const unpriced = catalogue.specs.filter(({ cost }) => cost === undefined).length;
  return withNotes(catalogue, unpriced > 0 ? [`no cost for ${plural(unpriced, "type")}, so taken as 1`] : []);
}
