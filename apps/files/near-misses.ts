// Values are exact, unlike titles. A toleration "Reserved" beside a taint "reserved" is valid, but is rarely intended.

import type { TaskSpec, WorkerSpec } from "taskfit";
import { isObject } from "../support/objects.js";
import { show, showName } from "../support/text.js";
import { fold } from "./fold.js";
import type { SpecFile, TaskFile } from "./types.js";

/** Something that a task names and a worker may have. `sort` says what, and for a label's value, of which key. */
type Mention = readonly [sort: string, text: string];

const MAX_NOTES = 8;

function textsIn(value: unknown): string[] {
  const items = Array.isArray(value) ? value : [value];
  return items.filter((item) => typeof item === "string");
}

function mentionsOfSelector(selector: unknown): Mention[] {
  const conditions = [selector].flat().flatMap((term) => (isObject(term) ? Object.entries(term) : []));
  return conditions.flatMap(([key, condition]): Mention[] => {
    const values = textsIn(isObject(condition) ? condition.not : condition);
    return [["label", key], ...values.map((value): Mention => [showName(key), value])];
  });
}

/** The specs are unchecked, so any field may have any shape. */
function mentionsOfTask({ tolerations, selector, prefer, worker }: TaskSpec): Mention[] {
  const preferred = [prefer].flat().map((preference) => preference?.selector);
  return [
    ...textsIn(tolerations).map((text): Mention => ["taint", text]),
    ...textsIn(worker).map((text): Mention => ["worker", text]),
    ...[selector, ...preferred].flatMap(mentionsOfSelector),
  ];
}

function mentionsOfWorker({ id, taints, labels }: WorkerSpec): Mention[] {
  const ofLabel = ([key, value]: [string, unknown]): Mention[] => [
    ["label", key],
    [showName(key), String(value)],
  ];
  const ofLabels = isObject(labels) ? Object.entries(labels).flatMap(ofLabel) : [];
  return [["worker", id], ...textsIn(taints).map((text): Mention => ["taint", text]), ...ofLabels];
}

/** By sort, then by text: the first task that mentions it. */
function firstMentions({ specs }: TaskFile): Map<string, Map<string, number>> {
  const firsts = new Map<string, Map<string, number>>();
  for (let index = 0; index < specs.length; index++) {
    const spec = specs[index] as TaskSpec;
    if (spec === specs[index - 1] || !(spec.tolerations || spec.selector || spec.prefer || spec.worker)) continue;
    for (const [sort, text] of mentionsOfTask(spec)) {
      const texts = firsts.get(sort) ?? new Map<string, number>();
      if (!texts.has(text)) texts.set(text, index);
      firsts.set(sort, texts);
    }
  }
  return firsts;
}

/** Notes on the tasks: each thing that they name, which no worker has but for its letter case or spacing. */
export function nearMissNotes(workers: SpecFile<WorkerSpec>, tasks: TaskFile): string[] {
  const unmet = firstMentions(tasks);
  if (unmet.size === 0) return [];
  const spellings = new Map<string, string>();
  for (const worker of workers.specs) {
    for (const [sort, text] of mentionsOfWorker(worker)) {
      if (!unmet.get(sort)?.size) continue;
      unmet.get(sort)?.delete(text);
      spellings.set(`${sort} ${fold(text)}`, text);
    }
  }
  const notes = [...unmet].flatMap(([sort, texts]) =>
    [...texts].flatMap(([text, index]) => {
      const near = spellings.get(`${sort} ${fold(text)}`);
      if (near === undefined) return [];
      return `${tasks.placeOf(index)} has ${show(text)}, which does not match the ${sort} ${show(near)} in ${workers.name}`;
    }),
  );
  return notes.slice(0, MAX_NOTES);
}
