import { PolicyId } from "../../protocol";
import { policy } from "../policy";
import { bestFit } from "./best-fit";
import { costFit } from "./cost-fit";
import { firstFit } from "./first-fit";
import { leastLoaded } from "./least-loaded";
import { minFragmentation } from "./min-fragmentation";

/** Called once, before the first worker is added. */
export function usePolicy(id: PolicyId): void {
  if (id === PolicyId.BestFit) bestFit(policy);
  if (id === PolicyId.FirstFit) firstFit(policy);
  if (id === PolicyId.LeastLoaded) leastLoaded(policy);
  if (id === PolicyId.CostFit) costFit(policy);
  if (id === PolicyId.MinFragmentation) minFragmentation(policy);
}
