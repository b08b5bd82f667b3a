import { Allocation, addPortion, Portion } from "../ledger/allocation";
import { toAmount } from "../model/amounts";
import { Demand } from "../model/demand";
import { Key, Label } from "../model/label";
import { byteCount, Name } from "../model/names";
import { Resource } from "../model/resource";
import { Clause, Selector, Term } from "../model/selector";
import { Preference, SpreadRule, Task, TaskShape, WorkerId } from "../model/task-shape";
import { ClauseKind, TaskField } from "../protocol";
import { scratch, scratchRecord } from "../support/scratch";
import { sortDistinct } from "../support/sort";
import { Span } from "../support/span";
import {
  isAtEmptyText,
  numberAt,
  position,
  readAddress,
  readInt,
  readNumber,
  readRecord,
  readText,
  recordAt,
  skipTo,
} from "./inbox";
import { findRecentShape, noteNewShape } from "./recent-shapes";

function readWords(): TaskShape {
  const words = readText();
  const end = position();
  skipTo(words);
  const shape = TaskShape.of(readDemands());
  shape.words = words;
  shape.hasOptions = position() < end;
  while (position() < end) readField(shape);
  return shape;
}

/** For words that are not in the inbox. They follow one that has their size. */
export function parseShape(message: usize): TaskShape {
  skipTo(message);
  return readWords();
}

export function readShape(): TaskShape {
  return isAtEmptyText() ? readAddress<TaskShape>() : readWords();
}

/** For a task that is done with before the next is read. @inline */
export function readPassingShape(): TaskShape {
  if (isAtEmptyText()) return readAddress<TaskShape>();
  const start = position();
  const recent = findRecentShape(readText());
  return recent ? recent : readNewShape(start);
}

function readNewShape(start: usize): TaskShape {
  skipTo(start);
  const shape = readWords();
  noteNewShape(shape);
  return shape;
}

/** The text of a task's id, or 0. @inline */
export function readId(): usize {
  const text = readText();
  return byteCount(text) ? text : 0;
}

export function readTasks(count: i32): Span<Task> {
  const tasks = Span.inScratch<Task>(count);
  for (let i = 0; i < count; i++) {
    const task = tasks.append();
    task.shape = readShape();
    task.id = readId();
  }
  return tasks;
}

function readField(shape: TaskShape): void {
  const field = readInt();
  if (field >= TaskField.Priority) shape.queueFieldBytes += <u8>(2 * sizeof<f64>());
  switch (field) {
    case TaskField.Worker:
      shape.workerId = readRecord<WorkerId>();
      break;
    case TaskField.Prefer:
      shape.preferences = readPreferences();
      break;
    case TaskField.Spread:
      shape.spreads = readSpreads();
      break;
    case TaskField.Minimize:
      shape.minimized = readRecord<Key>();
      break;
    case TaskField.Movable:
      shape.isMovable = true;
      break;
    case TaskField.Priority:
      shape.priority = readNumber();
      break;
    case TaskField.Tenant:
      shape.tenant = readRecord<Name>();
      break;
    case TaskField.Duration:
      shape.duration = readNumber();
      break;
    case TaskField.Preempt:
      shape.preempts = readInt() === 1;
      break;
    case TaskField.Selector:
      shape.selector = readSelector();
      break;
    case TaskField.Tolerations:
      shape.tolerations = readTolerations();
      break;
  }
  if (field <= TaskField.Tolerations) shape.rulesEnd = position() - shape.words;
}

/** @inline */
export function readDemands(): Span<Demand> {
  const count = readInt();
  const demands = Span.inScratch<Demand>(count);
  let words = position();
  demands.length = count;
  for (let demand = demands.first, end = demands.end; demand !== end; demand = demands.after(demand)) {
    const resource = recordAt<Resource>(words);
    const hasDevices = numberAt(words, 1) < 0;
    const devices = hasDevices ? <i64>-numberAt(words, 1) : 0;
    if (hasDevices) words += sizeof<f64>();
    demand.init(resource, devices, toAmount(numberAt(words, 1), resource.unit));
    words += 2 * sizeof<f64>();
  }
  skipTo(words);
  return demands;
}

/** The devices that an adopted task is said to be on: COUNT { resource, devices 0-31, devices 32-63 }... */
export function readNamedDevices(): Allocation {
  const count = readInt();
  const named = Span.inScratch<Portion>(count);
  for (let i = 0; i < count; i++) {
    const resource = readRecord<Resource>();
    const low = <u64>readNumber();
    addPortion(named, resource, 0, low | ((<u64>readNumber()) << 32));
  }
  return named;
}

function readPreferences(): Span<Preference> {
  const count = readInt();
  const preferences = Span.inScratch<Preference>(count);
  for (let i = 0; i < count; i++) {
    const preference = preferences.append();
    preference.weight = readNumber();
    preference.selector = readSelector();
  }
  return preferences;
}

function readSpreads(): Span<SpreadRule> {
  const count = readInt();
  const rules = Span.inScratch<SpreadRule>(count);
  for (let i = 0; i < count; i++) {
    const group = readRecord<Name>();
    const key = readRecord<Key | null>();
    // These conversions saturate.
    const maxSkew = <i32>readNumber();
    rules.append().init(group, key, maxSkew, <i32>readNumber());
  }
  return rules;
}

function readSelector(): Selector {
  const count = readInt();
  const selector = Span.inScratch<Term>(count);
  for (let t = 0; t < count; t++) {
    const clauseCount = readInt();
    const clauses = Span.inScratch<Clause>(clauseCount);
    for (let c = 0; c < clauseCount; c++) readClause(clauses.append());
    selector.append().clauses = clauses;
  }
  return selector;
}

function readClause(clause: Clause): void {
  const kind = readInt();
  clause.init(kind, readRecord<Name>());
  if (kind === ClauseKind.OneOf || kind === ClauseKind.NoneOf) readLabels(clause, readInt(), 0);
  else if (kind >= ClauseKind.Above) clause.bound = readNumber();
}

function readTolerations(): Clause {
  const clause = scratchRecord<Clause>();
  clause.init(ClauseKind.Tolerates, null);
  const labelCount = readInt();
  readLabels(clause, labelCount, readInt());
  return clause;
}

function readLabels(clause: Clause, labelCount: i32, prefixCount: i32): void {
  clause.labels = scratch(<usize>(labelCount + prefixCount) * sizeof<usize>());
  for (let i = 0; i < labelCount; i++) clause.setLabel(i, readRecord<Label>());
  clause.labelCount = labelCount > 1 ? sortDistinct(clause.labels, labelCount) : labelCount;
  for (let i = 0; i < prefixCount; i++) clause.setLabel(clause.labelCount + i, readRecord<Label>());
  clause.prefixCount = prefixCount;
}
