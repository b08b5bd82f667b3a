// The worker with the least room left.

import { fromPoints, roomLeft } from "../points";
import { policy } from "../policy";

export function useBestFit(): void {
  policy.baseScore = roomLeft;
  policy.report = fromPoints;
}
