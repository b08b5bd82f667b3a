import { Span } from "../support/span";
import { Clause, Selector } from "./clause";
import { Demand } from "./demand";
import { Key } from "./label";
import { Name } from "./names";
import { Resource } from "./resource";
import { Axis, SpreadGroup } from "./spread-groups";
import { Tenant } from "./tenants";
import { Worker } from "./worker";

/** A worker's id, as a task names it. It outlasts the worker, and finds the next one of that id. */
@unmanaged
export class Pin extends Name {
  worker: Worker | null;
}

@unmanaged
export class Preference {
  weight: f64;
  selector: Selector;
  /** Set by a search that has asked every worker which passes it. */
  isExhausted: bool;
}

@unmanaged
export class SpreadRule {
  group: SpreadGroup;
  /** Null makes each worker a domain. */
  key: Key | null;
  /** i32.MAX_VALUE where there is no limit. */
  maxSkew: i32;
  maxPerDomain: i32;
  /** Set by `prepareSpread`, with the most tasks that a domain may hold once this one is placed. */
  axis: Axis | null;
  mostInDomain: i32;

  countIn(domain: usize): i32 {
    const axis = this.axis;
    return axis ? axis.countIn(domain) : this.group.countIn(this.key, domain);
  }
}

/** A task, decoded. */
@unmanaged
export class Request {
  priority: f64;
  demands: Span<Demand>;
  selector: Selector | null;
  tolerations: Clause;
  pin: Pin | null;
  preferences: Span<Preference>;
  spreads: Span<SpreadRule>;
  tenant: Tenant;
  /** The text of its id, or 0. */
  id: usize;
  /** Its message, up to the id. Tasks whose words are the same are alike in every way. */
  words: usize;
  wordBytes: usize;

  demandFor(resource: Resource | null): Demand | null {
    for (let i = 0; i < this.demands.length; i++) {
      if (this.demands.at(i).resource === resource) return this.demands.at(i);
    }
    return null;
  }

  isLike(other: Request): bool {
    return this.wordBytes === other.wordBytes && memory.compare(this.words, other.words, this.wordBytes) === 0;
  }

  /** Calls `visit` with each clause of its selector and its preferences. */
  eachSelectorClause(visit: (clause: Clause) => void): void {
    const selector = this.selector;
    if (selector) eachClause(selector, visit);
    for (let i = 0; i < this.preferences.length; i++) eachClause(this.preferences.at(i).selector, visit);
  }

  /** For a request that outlasts its call: adds 1 or -1 to the references of every name in it. */
  countReferences(change: i32): void {
    const pin = this.pin;
    for (let i = 0; i < this.demands.length; i++) this.demands.at(i).resource.count(change);
    if (change > 0) this.eachSelectorClause((clause: Clause): void => clause.countReferences(1));
    else this.eachSelectorClause((clause: Clause): void => clause.countReferences(-1));
    this.tolerations.countReferences(change);
    this.tenant.count(change);
    if (pin) pin.count(change);
    for (let i = 0; i < this.spreads.length; i++) {
      const key = this.spreads.at(i).key;
      this.spreads.at(i).group.count(change);
      if (key) key.count(change);
    }
  }
}

export function eachClause(selector: Selector, visit: (clause: Clause) => void): void {
  for (let t = 0; t < selector.length; t++) {
    const clauses = selector.at(t).clauses;
    for (let c = 0; c < clauses.length; c++) visit(clauses.at(c));
  }
}
