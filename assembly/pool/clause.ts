import { ClauseKind } from "../protocol";
import { Span } from "../support/span";
import { Label } from "./label";
import { Name } from "./names";
import { Worker } from "./worker";

/** One test of a worker's labels or taints. */
@unmanaged
export class Clause {
  /** What the comparisons compare with. */
  bound: f64;
  /** Every worker that passes is in one of these index rows. Set by the index, with `isIndexed`. */
  rows: u64;
  kind: ClauseKind;
  key: Name | null;
  /** The labels that it lists, sorted by id, then any tolerated prefixes. */
  labels: usize;
  labelCount: i32;
  prefixCount: i32;
  isIndexed: bool;

  labelAt(position: i32): Label {
    return load<Label>(this.labels + <usize>position * sizeof<usize>());
  }

  setLabel(position: i32, label: Label): void {
    store<Label>(this.labels + <usize>position * sizeof<usize>(), label);
  }

  passes(worker: Worker): bool {
    if (this.kind === ClauseKind.Tolerates) return this.firstUntolerated(worker) === null;
    const label = worker.labelOf(this.key);
    if (!label) return this.kind === ClauseKind.NoneOf || this.kind === ClauseKind.Lacks;
    switch (this.kind) {
      case ClauseKind.OneOf:
        return this.lists(label);
      case ClauseKind.NoneOf:
        return !this.lists(label);
      case ClauseKind.Above:
        return label.number > this.bound;
      case ClauseKind.AtLeast:
        return label.number >= this.bound;
      case ClauseKind.Below:
        return label.number < this.bound;
      case ClauseKind.AtMost:
        return label.number <= this.bound;
      default:
        return this.kind === ClauseKind.Exists;
    }
  }

  /** For a clause that outlasts its call: adds 1 or -1 to the references of every name in it. */
  countReferences(change: i32): void {
    const key = this.key;
    for (let i = 0; i < this.labelCount + this.prefixCount; i++) this.labelAt(i).count(change);
    if (key) key.count(change);
  }

  firstUntolerated(worker: Worker): Label | null {
    for (let position = <i32>worker.labelCount; position < worker.tagCount; position++) {
      const taint = worker.tagAt(position).label;
      if (!this.lists(taint) && !this.hasPrefixOf(taint)) return taint;
    }
    return null;
  }

  lists(label: Label): bool {
    let start = 0;
    for (let length = this.labelCount; length > 1; length -= length >> 1) {
      const middle = start + (length >> 1);
      start = select(middle, start, changetype<usize>(this.labelAt(middle)) <= changetype<usize>(label));
    }
    return this.labelCount > 0 && this.labelAt(start) === label;
  }

  private hasPrefixOf(taint: Label): bool {
    for (let i = 0; i < this.prefixCount; i++) {
      if (taint.startsWith(this.labelAt(this.labelCount + i))) return true;
    }
    return false;
  }
}

/** Clauses that must all hold. */
@unmanaged
export class Term {
  clauses: Span<Clause>;

  firstFailed(worker: Worker): Clause | null {
    const clauses = this.clauses;
    for (let i = 0; i < clauses.length; i++) {
      if (!clauses.at(i).passes(worker)) return clauses.at(i);
    }
    return null;
  }
}

/** Terms of which any one must hold. */
export type Selector = Span<Term>;

/** The position of the first term that the worker passes, or -1. */
export function matchingTerm(selector: Selector, worker: Worker): i32 {
  for (let i = 0; i < selector.length; i++) {
    if (!selector.at(i).firstFailed(worker)) return i;
  }
  return -1;
}
