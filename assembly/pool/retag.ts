// Replacing a worker's labels and taints. `planTags` may refuse; `installTags` cannot.

import { allocate, free } from "../support/heap";
import { Span } from "../support/span";
import { Label, Tag } from "./label";
import { noteRelabelled } from "./spread-groups";
import { Worker } from "./worker";

let taintedWorkers = 0;

export function anyWorkerIsTainted(): bool {
  return taintedWorkers > 0;
}

export function addTag(tags: Span<Tag>, label: Label): void {
  const tag = tags.append();
  tag.key = label.scope;
  tag.label = label;
}

/** The labels, then the taints. Null keeps the worker's own. */
export function planTags(worker: Worker, labels: Span<Tag> | null, taints: Span<Tag> | null): Span<Tag> {
  const tags = Span.inScratch<Tag>(worker.tagCount + (labels ? labels.length : 0) + (taints ? taints.length : 0));
  if (labels) addNew(tags, labels);
  else addOwn(tags, worker, 0, worker.labelCount);
  if (taints) addNew(tags, taints);
  else addOwn(tags, worker, worker.labelCount, worker.tagCount);
  return tags;
}

function addNew(tags: Span<Tag>, added: Span<Tag>): void {
  for (let i = 0; i < added.length; i++) {
    added.at(i).label.holders.makeRoom(1);
    addTag(tags, added.at(i).label);
  }
}

function addOwn(tags: Span<Tag>, worker: Worker, start: i32, end: i32): void {
  for (let i = start; i < end; i++) addTag(tags, worker.tagAt(i).label);
}

export function tagBytes(count: i32): usize {
  return <usize>count * offsetof<Tag>();
}

export function installTags(worker: Worker, tags: Span<Tag>): void {
  const block = allocate(tagBytes(tags.length));
  for (let i = 0; i < tags.length; i++) tags.at(i).label.retain();
  removeTags(worker);
  if (worker.tasks > 0) noteRelabelled();
  worker.tags = block;
  worker.tagCount = tags.length;
  worker.labelCount = 0;
  for (let i = 0; i < tags.length; i++) enrol(worker, worker.tagAt(i), tags.at(i).label);
  if (worker.isTainted) taintedWorkers++;
}

function enrol(worker: Worker, tag: Tag, label: Label): void {
  tag.key = label.scope;
  tag.label = label;
  tag.seat = label.holders.length;
  label.holders.push(changetype<usize>(worker));
  if (tag.seat === 0) label.list();
  if (tag.key) worker.labelCount++;
}

export function removeTags(worker: Worker): void {
  if (worker.isTainted) taintedWorkers--;
  for (let i = 0; i < worker.tagCount; i++) {
    const tag = worker.tagAt(i);
    const moved = changetype<Worker>(tag.label.holders.swapRemove(tag.seat));
    if (moved !== worker) tagOf(moved, tag.label).seat = tag.seat;
    if (tag.label.holders.length === 0) tag.label.unlist();
    tag.label.release();
  }
  free(worker.tags, tagBytes(worker.tagCount));
}

function tagOf(worker: Worker, label: Label): Tag {
  let position = 0;
  while (worker.tagAt(position).label !== label) position++;
  return worker.tagAt(position);
}
