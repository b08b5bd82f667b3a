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

  /** Sets up a new record, with an empty list. */
  init(kind: ClauseKind, key: Name | null): void {
    this.kind = kind;
    this.key = key;
    this.bound = 0;
    this.labels = 0;
    this.labelCount = 0;
    this.prefixCount = 0;
  }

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
    return this.hasPrefixOf(taint) || this.lists(taint);
  }

  hasPrefixOf(taint: Label): bool {
    for (let i = 0; i < this.prefixCount; i++) {
      if (taint.startsWith(this.labelAt(this.labelCount + i))) return true;
    }
    return false;
  }

  lists(label: Label): bool {
    let start = 0;
    for (let length = this.labelCount; length > 1; length -= length >> 1) {
      const middle = start + (length >> 1);
      start = select(middle, start, changetype<usize>(this.labelAt(middle)) <= changetype<usize>(label));
    }
    return this.labelCount > 0 && this.labelAt(start) === label;
  }

  isLike(other: Clause): bool {
    if (this.kind !== other.kind || this.key !== other.key || this.bound !== other.bound) return false;
    if (this.labelCount !== other.labelCount || this.prefixCount !== other.prefixCount) return false;
    return memory.compare(this.labels, other.labels, this.listBytes) === 0;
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

export function isSameSelector(a: Selector | null, b: Selector | null): bool {
  if (!a || !b) return a === b;
  if (a.length !== b.length) return false;
  for (let t = 0; t < a.length; t++) {
    if (!isSameClauses(a.at(t).clauses, b.at(t).clauses)) return false;
  }
  return true;
}

function isSameClauses(a: Span<Clause>, b: Span<Clause>): bool {
  if (a.length !== b.length) return false;
  for (let c = 0; c < a.length; c++) {
    if (!a.at(c).isLike(b.at(c))) return false;
  }
  return true;
}

/** The tolerations of a task that has none. */
export const INTOLERANT = changetype<Clause>(memory.data(offsetof<Clause>(), 8));
INTOLERANT.kind = ClauseKind.Tolerates;
