import { ClauseKind } from "../protocol";
import { Span } from "../support/span";
import { Label } from "./label";
import { Name } from "./names";

/** One test of a worker's labels or taints. */
@unmanaged
export class Clause {
  /** What the comparisons compare with. */
  bound: f64;
  /** The index's note: if `isIndexed`, every worker that passes is in one of these rows. */
  rows: u64;
  kind: ClauseKind;
  key: Name | null;
  /** The labels that it lists, sorted by id, then any tolerated prefixes. */
  labels: usize;
  labelCount: i32;
  prefixCount: i32;
  isIndexed: bool;

  get listBytes(): usize {
    return <usize>(this.labelCount + this.prefixCount) * sizeof<usize>();
  }

  labelAt(position: i32): Label {
    return load<Label>(this.labels + <usize>position * sizeof<usize>());
  }

  setLabel(position: i32, label: Label): void {
    store<Label>(this.labels + <usize>position * sizeof<usize>(), label);
  }

  /** Whether it accepts a worker whose value for its key is this one, or with null, that has none. */
  accepts(label: Label | null): bool {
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

  tolerates(taint: Label): bool {
    for (let i = 0; i < this.prefixCount; i++) {
      if (taint.startsWith(this.labelAt(this.labelCount + i))) return true;
    }
    return this.lists(taint);
  }

  lists(label: Label): bool {
    let start = 0;
    for (let length = this.labelCount; length > 1; length -= length >> 1) {
      const middle = start + (length >> 1);
      start = select(middle, start, changetype<usize>(this.labelAt(middle)) <= changetype<usize>(label));
    }
    return this.labelCount > 0 && this.labelAt(start) === label;
  }

  /** For a clause that outlasts its call: adds 1 or -1 to the references of every name in it. */
  countReferences(change: i32): void {
    const key = this.key;
    for (let i = 0; i < this.labelCount + this.prefixCount; i++) this.labelAt(i).count(change);
    if (key) key.count(change);
  }
}

/** Clauses that must all hold. */
@unmanaged
export class Term {
  clauses: Span<Clause>;
}

/** Terms of which any one must hold. */
export type Selector = Span<Term>;

export function eachClause(selector: Selector, visit: (clause: Clause) => void): void {
  for (let t = 0; t < selector.length; t++) {
    const clauses = selector.at(t).clauses;
    for (let c = 0; c < clauses.length; c++) visit(clauses.at(c));
  }
}

/** The tolerations of a task that has none. */
export const INTOLERANT = changetype<Clause>(memory.data(offsetof<Clause>(), 8));
INTOLERANT.kind = ClauseKind.Tolerates;
