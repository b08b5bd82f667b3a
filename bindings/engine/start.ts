import { MAX_DECIMALS, Strategy } from "../../assembly/protocol.js";
import { Core } from "../core/core.js";
import { fieldOf, invalid } from "../core/errors.js";
import { coreModule } from "../core/module.js";
import { POLICY_EXPORTS, type Policy } from "../core/policies.js";
import { checkChoice, checkFields, checkObject } from "./check.js";
import { resourceId } from "./encode-resources.js";
import type { GroupStrategy } from "./types.js";

export const STRATEGIES: ReadonlyMap<GroupStrategy, Strategy> = new Map([
  ["pack", Strategy.Pack],
  ["spread", Strategy.Spread],
  ["strict-pack", Strategy.StrictPack],
  ["strict-spread", Strategy.StrictSpread],
]);

/** An engine's options, checked, as a snapshot keeps them. */
export interface Settings {
  policy: Policy;
  decimals: Record<string, number>;
}

function checkDecimals([name, count]: [string, unknown]): [string, number] {
  if (typeof count === "number" && Number.isInteger(count) && count >= 0 && count <= MAX_DECIMALS) return [name, count];
  throw invalid(fieldOf("decimals", name), `a whole number from 0 to ${MAX_DECIMALS}`, count);
}

/** A core with no workers, set up as an engine's options say. */
export function startCore(options: unknown): { core: Core; settings: Settings } {
  const {
    policy = "best-fit",
    decimals = {},
    module,
  } = checkFields(options, "", ["policy", "decimals", "module"], "options");
  const usePolicy = checkChoice(policy, "policy", new Map(Object.entries(POLICY_EXPORTS)));
  const given = Object.entries(checkObject(decimals, "decimals")).filter(([, count]) => count !== undefined);
  const counts = given.map(checkDecimals);
  const core = new Core(coreModule(module));
  core.calls[usePolicy]();
  core.calls.start();
  for (const [name, count] of counts) core.calls.setDecimals(resourceId(core, name, "decimals"), count);
  return { core, settings: { policy: policy as Policy, decimals: Object.fromEntries(counts) } };
}
