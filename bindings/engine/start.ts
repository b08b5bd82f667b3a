import { MAX_DECIMALS, PolicyId, Strategy } from "../../assembly/protocol.js";
import { Core } from "../core/core.js";
import { fieldOf, invalid } from "../core/errors.js";
import { coreModule } from "../core/module.js";
import { checkChoice, checkFields, checkObject } from "./check.js";
import { resourceId } from "./encode-resources.js";
import type { GroupStrategy, Policy } from "./types.js";

export const POLICIES: ReadonlyMap<Policy, PolicyId> = new Map([
  ["best-fit", PolicyId.BestFit],
  ["first-fit", PolicyId.FirstFit],
  ["least-loaded", PolicyId.LeastLoaded],
  ["cost-fit", PolicyId.CostFit],
  ["min-fragmentation", PolicyId.MinFragmentation],
]);

export const STRATEGIES: ReadonlyMap<GroupStrategy, Strategy> = new Map([
  ["pack", Strategy.Pack],
  ["spread", Strategy.Spread],
  ["strict-pack", Strategy.StrictPack],
  ["strict-spread", Strategy.StrictSpread],
]);

function setDecimals(core: Core, decimals: unknown): void {
  for (const [name, count] of Object.entries(checkObject(decimals, "decimals"))) {
    if (count === undefined) continue;
    if (typeof count !== "number" || !Number.isInteger(count) || count < 0 || count > MAX_DECIMALS) {
      throw invalid(fieldOf("decimals", name), `a whole number from 0 to ${MAX_DECIMALS}`, count);
    }
    core.calls.setDecimals(resourceId(core, name, "decimals"), count);
  }
}

/** A core with no workers, set up as an engine's options say. */
export function startCore(options: unknown): Core {
  const {
    policy = "best-fit",
    decimals = {},
    module,
  } = checkFields(options, "", ["policy", "decimals", "module"], "options");
  const policyId = checkChoice(policy, "policy", POLICIES);
  const core = new Core(coreModule(module));
  core.calls.start(policyId);
  setDecimals(core, decimals);
  return core;
}
