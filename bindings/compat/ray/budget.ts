// Ray's one pool, kept in the engine's ledger.
//
// A cluster's budget has a name for every node, which is more than one worker holds. So the names are dealt out
// over as many workers as it takes, and each bundle is a task on each worker that it draws from.

import { errorAt, fieldOf, invalid, show } from "../../core/errors.js";
import { Engine, internalsOf } from "../../engine/engine.js";
import type { PreparedTask } from "../../engine/prepared-task.js";
import { entriesOf } from "../common/check.js";
import type { Resources } from "./types.js";

const NAMES_PER_WORKER = 32;
const LARGEST_AMOUNT = 9e13;

/** Where the engine keeps one of the budget's names. */
interface Account {
  readonly worker: string;
  readonly resource: string;
}

/** The tasks that together take what a request asks for. */
export type Claim = readonly PreparedTask[];

function checkTotal(amount: unknown, name: string): number {
  const field = fieldOf("totalResources", name);
  if (typeof amount !== "number" || !(amount >= 0)) throw invalid(field, "a number, 0 or more", amount);
  if (amount > LARGEST_AMOUNT && amount !== Number.POSITIVE_INFINITY) {
    throw errorAt(field, "limit", `${show(amount)} is past the limit of 9e13; count it in a larger unit`);
  }
  return amount;
}

/** Gathers amounts by the worker that keeps them, under the engine's names. */
function byWorker(amounts: Iterable<readonly [Account, number]>): Map<string, Resources> {
  const shares = new Map<string, Resources>();
  for (const [{ worker, resource }, amount] of amounts) {
    const share = shares.get(worker) ?? {};
    share[resource] = amount;
    shares.set(worker, share);
  }
  return shares;
}

export class Budget {
  readonly #engine = new Engine({ policy: "first-fit" });
  readonly #accounts = new Map<string, Account>();

  constructor(totalResources: unknown) {
    const totals = entriesOf(totalResources, "totalResources");
    if (totals.length === 0) throw errorAt("totalResources", "invalid-input", "expected at least one resource");
    const opened = totals.map(([name, amount]) => [this.#open(name), checkTotal(amount, name)] as const);
    for (const [id, resources] of byWorker(opened)) this.#engine.addWorker({ id, resources });
  }

  /** Null if the bundles ask for a name outside the budget, and so can never fit. */
  prepare(bundles: readonly Resources[]): Claim | null {
    const claim: PreparedTask[] = [];
    for (const bundle of bundles) {
      const amounts: [Account, number][] = [];
      for (const [name, amount] of Object.entries(bundle)) {
        const account = this.#accounts.get(name);
        if (!account) return null;
        amounts.push([account, amount]);
      }
      for (const resources of byWorker(amounts).values()) claim.push(this.#engine.prepare({ resources }));
    }
    return claim;
  }

  /** Takes all of a claim, and pushes the engine's leases onto a stack. Or it takes none, and returns false. */
  take(claim: Claim, leases: number[]): boolean {
    let taken = 0;
    try {
      for (const task of claim) {
        const placement = this.#engine.place(task);
        if (!placement) return false;
        leases.push(placement.lease);
        taken++;
      }
      return true;
    } finally {
      if (taken < claim.length) this.giveBack(leases, taken);
    }
  }

  /** Pops so many of the engine's leases, and releases them. */
  giveBack(leases: number[], count: number): void {
    for (let i = 0; i < count; i++) this.#engine.release(leases.pop() as number);
  }

  available(): Resources {
    const free = new Map(this.#engine.workers().map((worker) => [worker.id, worker.free]));
    return Object.fromEntries(
      Array.from(this.#accounts, ([name, { worker, resource }]) => [name, free.get(worker)?.[resource] as number]),
    );
  }

  /** The exact total of each name over some bundles, whether or not the budget has it. */
  sum(bundles: readonly Resources[]): Resources {
    const terms = new Map<string, number[]>();
    for (const [name, amount] of bundles.flatMap((bundle) => Object.entries(bundle))) {
      const amounts = terms.get(name) ?? [];
      amounts.push(amount);
      terms.set(name, amounts);
    }
    return Object.fromEntries(Array.from(terms, ([name, amounts]) => [name, this.#sumAmounts(amounts)]));
  }

  #open(name: string): Account {
    const count = this.#accounts.size;
    const account = { worker: `w${Math.floor(count / NAMES_PER_WORKER)}`, resource: `r${count}` };
    this.#accounts.set(name, account);
    return account;
  }

  #sumAmounts(amounts: readonly number[]): number {
    const { core } = internalsOf(this.#engine);
    core.begin();
    for (const amount of amounts) core.inbox.write(amount);
    return core.calls.sumAmounts(amounts.length);
  }
}
