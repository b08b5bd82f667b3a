import { Resource } from "../model/resource";
import { Total } from "../model/total";
import { allocate, free } from "../support/heap";
import { Span } from "../support/span";

/** The most of one resource that a tenant's tasks may hold. */
@unmanaged
export class Quota {
  private high: i64;
  private low: i64;
  /** As the caller gave it. */
  number: f64;
  resource: Resource;
  private padding: u32;

  get total(): Total {
    return changetype<Total>(this);
  }
}

/** A tenant's weight. Its quotas follow the record. */
@unmanaged
export class Terms {
  weight: f64;

  static bytes(quotaCount: i32): usize {
    return offsetof<Terms>() + offsetof<Span<Quota>>() + <usize>quotaCount * offsetof<Quota>();
  }

  /** The caller adds so many quotas. */
  static create(weight: f64, quotaCount: i32): Terms {
    const terms = changetype<Terms>(allocate(Terms.bytes(quotaCount)));
    terms.weight = weight;
    terms.quotas.length = 0;
    return terms;
  }

  get quotas(): Span<Quota> {
    return changetype<Span<Quota>>(changetype<usize>(this) + offsetof<Terms>());
  }

  /** Whether they are those of a tenant about whom nothing has been said. */
  get arePlain(): bool {
    return this.weight === 1 && this.quotas.length === 0;
  }

  addQuota(resource: Resource, number: f64): void {
    const quota = this.quotas.append();
    quota.resource = resource;
    quota.number = number;
    quota.total.setNumber(number, resource.unit);
    resource.retain();
  }

  quotaOf(resource: Resource): Quota | null {
    for (let i = 0; i < this.quotas.length; i++) {
      if (this.quotas.at(i).resource === resource) return this.quotas.at(i);
    }
    return null;
  }

  destroy(): void {
    for (let i = 0; i < this.quotas.length; i++) this.quotas.at(i).resource.release();
    free(changetype<usize>(this), Terms.bytes(this.quotas.length));
  }
}

/** Those of every tenant that has none of its own. */
export let defaultTerms = Terms.create(1, 0);

export function setDefaultTerms(terms: Terms): void {
  defaultTerms.destroy();
  defaultTerms = terms;
}
