// The shapes of waiting and movable tasks. Each is spelled out where it first occurs, as the words of its message with names in place
// of their ids, and is a number from then on. One walk of the grammar in `protocol.ts` serves both ways.

import { byteCount, Name } from "../../model/names";
import { retainShape } from "../../model/resident-shapes";
import { TaskShape } from "../../model/task-shape";
import { Topology, tierCount } from "../../model/topology";
import {
  ClauseKind,
  MAX_PREFERENCES,
  MAX_RESOURCES,
  MAX_SELECTOR_SIZE,
  MAX_SPREAD_RULES,
  NameKind,
  TaskField,
} from "../../protocol";
import { permanent } from "../../support/heap";
import { List } from "../../support/list";
import { zeroedRecord } from "../../support/scratch";
import { expectDistinct, readOptionalName, startDistinct, writeName } from "../names";
import { expect, readCount, readFloat, writeFloat, writeUnsigned } from "../stream";
import { readFlag, writeFlag } from "./values";

const NEW = 0;
/** In place of a `TaskField`. */
const END = 7;

/** In the order of first occurrence. A shape's `mark` is its position here. While reading, each is retained. */
const known = permanent<List<TaskShape>>();
const wordsRead = permanent<List<f64>>();

/** Passes a shape's words to the stream, or from it. */
@unmanaged
class Transcript {
  /** While writing, the next word and the end of them. While reading, 0. */
  cursor: usize;
  end: usize;

  run(): void {
    this.demands();
    let seen = 0;
    for (let field = this.field(); field !== END; field = this.field()) {
      expect((seen & (1 << field)) === 0 && (field > TaskField.Tolerations || seen < 1 << TaskField.Prefer));
      seen |= 1 << field;
      if (field === TaskField.Worker) expect(this.name(NameKind.WorkerId) !== null);
      else if (field === TaskField.Selector) this.selector();
      else if (field === TaskField.Tolerations) this.tolerations();
      else if (field === TaskField.Prefer) this.preferences();
      else if (field === TaskField.Spread) this.spreadRules();
      else if (field === TaskField.Minimize) expect(this.name(NameKind.Key) !== null);
    }
  }

  private take(): f64 {
    this.cursor += sizeof<f64>();
    return load<f64>(this.cursor - sizeof<f64>());
  }

  private number(): f64 {
    const value = this.cursor ? this.take() : readFloat();
    if (this.cursor) writeFloat(value);
    else wordsRead.push(value);
    expect(!Number.isNaN(value));
    return value;
  }

  private count(most: i32): i32 {
    const value = this.cursor ? <i32>this.take() : readCount(most);
    if (this.cursor) writeUnsigned(value);
    else wordsRead.push(value);
    return value;
  }

  private name(kind: NameKind): Name | null {
    const name = this.cursor ? changetype<Name | null>(<usize>this.take()) : readOptionalName<Name>(kind);
    if (this.cursor) writeName(name);
    else wordsRead.push(<f64>changetype<usize>(name));
    return name;
  }

  private field(): i32 {
    if (this.cursor && this.cursor === this.end) {
      writeUnsigned(END);
      return END;
    }
    const field = this.count(END);
    if (field === END) wordsRead.pop();
    return field;
  }

  private demands(): void {
    startDistinct();
    for (let left = this.count(MAX_RESOURCES); left > 0; left--) {
      const resource = this.name(NameKind.Resource);
      const amount = this.number();
      expect(resource !== null && amount !== 0);
      if (!this.cursor) expectDistinct(changetype<Name>(resource));
      if (amount < 0) expect(amount === floor(amount) && amount > -Infinity && this.number() >= 0);
    }
  }

  private labels(count: i32, key: Name | null): void {
    for (let left = count; left > 0; left--) {
      const label = this.name(NameKind.Label);
      expect(label !== null && label.scope === key);
    }
  }

  private selector(): void {
    for (let terms = this.count(MAX_SELECTOR_SIZE); terms > 0; terms--) {
      for (let clauses = this.count(i32.MAX_VALUE); clauses > 0; clauses--) this.clause();
    }
  }

  private clause(): void {
    const kind = this.count(ClauseKind.AtMost);
    const key = this.name(NameKind.Key);
    expect(key !== null);
    if (kind <= ClauseKind.NoneOf) this.labels(this.count(MAX_SELECTOR_SIZE), key);
    else if (kind >= ClauseKind.Above) this.number();
  }

  private tolerations(): void {
    const taints = this.count(MAX_SELECTOR_SIZE);
    this.labels(taints + this.count(MAX_SELECTOR_SIZE), null);
  }

  private preferences(): void {
    for (let left = this.count(MAX_PREFERENCES); left > 0; left--) {
      const weight = this.number();
      expect(weight > 0 && weight < Infinity);
      this.selector();
    }
  }

  private spreadRules(): void {
    for (let left = this.count(MAX_SPREAD_RULES); left > 0; left--) {
      expect(this.name(NameKind.SpreadGroup) !== null);
      this.name(NameKind.Key);
      expect(this.number() >= 1 && this.number() >= 1);
    }
  }
}

export function writeShape(shape: TaskShape): void {
  if (<u32>shape.mark < <u32>known.length && known.at(shape.mark) === shape) {
    writeUnsigned(shape.mark + 1);
    return;
  }
  const transcript = zeroedRecord<Transcript>();
  transcript.cursor = shape.words;
  transcript.end = shape.words + byteCount(shape.words);
  writeUnsigned(NEW);
  transcript.run();
  shape.mark = known.length;
  known.push(shape);
}

/** Makes a shape in the scratch space of the words that follow one with their size. */
export type ShapeParser = (message: usize) => TaskShape;

/** It is resident until `releaseShapesRead`. */
export function readShape(parse: ShapeParser): TaskShape {
  const number = readCount(known.length);
  if (number !== NEW) return known.at(number - 1);
  wordsRead.length = 0;
  wordsRead.push(0);
  zeroedRecord<Transcript>().run();
  store<u32>(wordsRead.data, <u32>(wordsRead.length - 1) * sizeof<f64>(), sizeof<u32>());
  const shape = retainShape(parse(wordsRead.data));
  known.push(shape);
  return shape;
}

export function writeTopology(topology: Topology | null): void {
  writeFlag(topology !== null);
  if (topology) writeShape(topology);
}

export function readTopology(parse: ShapeParser): Topology | null {
  if (!readFlag()) return null;
  const topology = readShape(parse);
  expect(topology.selector !== null && tierCount(topology) > 0);
  return topology;
}

export function forgetShapesWritten(): void {
  known.dispose();
}

/** Returns whether there were any. */
export function releaseShapesRead(): bool {
  const hadShapes = known.length > 0;
  while (known.length > 0) known.pop().release();
  known.dispose();
  wordsRead.dispose();
  return hadShapes;
}
