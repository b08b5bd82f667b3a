// Every score is 0, so the tie goes to the worker added earliest.

import { Worker } from "../../pool/worker";
import { Policy } from "../policy";
import { fromPoints } from "./points";

export function firstFit(policy: Policy): void {
  policy.standing = (_worker: Worker): i64 => 0;
  policy.report = fromPoints;
}
