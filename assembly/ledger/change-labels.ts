// Replacing a worker's labels and taints. `planLabels` may refuse; `installLabels` cannot.

import { Label } from "../model/label";
import { free } from "../support/heap";
import { Span } from "../support/span";
import { Worker, WorkerLabel } from "./worker";

let taintedWorkers = 0;

export function anyWorkerIsTainted(): bool {
  return taintedWorkers > 0;
}

export function addLabel(labels: Span<WorkerLabel>, label: Label): void {
  const entry = labels.append();
  entry.key = label.scope;
  entry.label = label;
}

/** The labels, then the taints. Null keeps the worker's own. */
export function planLabels(
  worker: Worker,
  labels: Span<WorkerLabel> | null,
  taints: Span<WorkerLabel> | null,
): Span<WorkerLabel> {
  const added = (labels ? labels.length : 0) + (taints ? taints.length : 0);
  const planned = Span.inScratch<WorkerLabel>(added + worker.labelAndTaintCount);
  if (labels) addNew(planned, labels);
  else addOwn(planned, worker, 0, worker.labelCount);
  if (taints) addNew(planned, taints);
  else addOwn(planned, worker, worker.labelCount, worker.labelAndTaintCount);
  return planned;
}

function addNew(labels: Span<WorkerLabel>, added: Span<WorkerLabel>): void {
  for (let i = 0; i < added.length; i++) {
    added.at(i).label.holders.makeRoom(1);
    addLabel(labels, added.at(i).label);
  }
}

function addOwn(labels: Span<WorkerLabel>, worker: Worker, start: i32, end: i32): void {
  for (let i = start; i < end; i++) addLabel(labels, worker.labelAt(i).label);
}

export function labelBytes(count: i32): usize {
  return <usize>count * offsetof<WorkerLabel>();
}

/** It keeps them in `block`, which is of their `labelBytes`. */
export function installLabels(worker: Worker, labels: Span<WorkerLabel>, block: usize): void {
  for (let i = 0; i < labels.length; i++) labels.at(i).label.retain();
  removeLabels(worker);
  worker.labels = block;
  worker.labelAndTaintCount = <u16>labels.length;
  worker.labelCount = 0;
  for (let i = 0; i < labels.length; i++) fillEntry(worker, worker.labelAt(i), labels.at(i).label);
  if (worker.isTainted) taintedWorkers++;
}

function fillEntry(worker: Worker, entry: WorkerLabel, label: Label): void {
  entry.key = label.scope;
  entry.label = label;
  entry.index = label.addHolder(changetype<usize>(worker));
  if (entry.key) worker.labelCount++;
}

export function removeLabels(worker: Worker): void {
  if (worker.isTainted) taintedWorkers--;
  for (let i = 0; i < <i32>worker.labelAndTaintCount; i++) {
    const entry = worker.labelAt(i);
    const moved = changetype<Worker>(entry.label.removeHolder(entry.index));
    if (moved !== worker) entryOf(moved, entry.label).index = entry.index;
    entry.label.release();
  }
  free(worker.labels, labelBytes(worker.labelAndTaintCount));
}

function entryOf(worker: Worker, label: Label): WorkerLabel {
  let position = 0;
  while (worker.labelAt(position).label !== label) position++;
  return worker.labelAt(position);
}
