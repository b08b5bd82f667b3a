// Why a pod has no node.

import type { Explanation, TaskfitError } from "taskfit";
import type { Unchecked } from "../unsupported.js";
import type { Restriction } from "./restriction.js";

export interface Refusal {
  message: string;
  /** The same for messages that differ only in their counts. */
  reasonKey: string;
  /** The engine's own account, unless the pod was refused before any node was tried. */
  explanation?: Explanation;
  /** No node was tried, but the going of another pod could cure it. */
  isDueToPods?: boolean;
}

const UNKNOWN = { pods: "other pods", storage: "claims and volumes", namespaces: "namespaces" };

export function isRefusal(result: object): result is Refusal {
  return "reasonKey" in result;
}

/** For a message that has no counts. */
export function refusal(message: string): Refusal {
  return { message, reasonKey: message };
}

export function refusalOfUnchecked({ field, needs }: Unchecked): Refusal {
  const problem = needs ? `cannot check ${field} without the cluster's ${UNKNOWN[needs]}` : `does not support ${field}`;
  return refusal(`taskfit ${problem}, so it will not bind this pod`);
}

export function refusalOfLimit({ message, code }: TaskfitError): Refusal {
  return { message: `taskfit cannot place this pod: ${message}`, reasonKey: code };
}

export function refusalOfFit(
  explanation: Explanation,
  restrictions: Restriction[],
  aboutKeptRoom: string[],
): Refusal | undefined {
  const { verdict, message, reasons } = explanation;
  if (verdict === "now") return undefined;
  const notes = new Set(restrictions.map(({ note }) => note));
  const sentences = [message];
  if (notes.size > 0) sentences.push(`In the selector, ${[...notes].join(", and ")}`);
  sentences.push(...aboutKeptRoom);
  const reasonKey = String(reasons.map(({ kind, name }) => `${kind} ${name}`).sort());
  return { message: sentences.join(". "), reasonKey, explanation };
}
