import { fieldOf, invalid } from "../../core/errors.js";
import { checkFields, checkObject, checkWhole } from "../../engine/check.js";
import { checkString, isAmount } from "../common/check.js";

/** The machine to size for. What is given is used alone, and what is left out is read from this process. */
export interface Host {
  env?: Record<string, string | undefined>;
  cpuCount?: number;
  /** In bytes. */
  memoryLimit?: number;
  logger?: { info?(message: string): void; warn?(message: string): void };
}

function checkLogger(logger: unknown): void {
  if (Object(logger) !== logger) throw invalid(fieldOf("host", "logger"), "an object", logger);
  for (const level of ["info", "warn"]) {
    const method = (logger as Record<string, unknown>)[level];
    if (method !== undefined && typeof method !== "function")
      throw invalid(fieldOf(fieldOf("host", "logger"), level), "a function", method);
  }
}

export function checkHost(host: Host): void {
  const { env, cpuCount, memoryLimit, logger } = checkFields(host, "host", [
    "env",
    "cpuCount",
    "memoryLimit",
    "logger",
  ]);
  if (env !== undefined) checkObject(env, fieldOf("host", "env"));
  if (cpuCount !== undefined) checkWhole(cpuCount, fieldOf("host", "cpuCount"), 1);
  if (memoryLimit !== undefined && !isAmount(memoryLimit)) {
    throw invalid(fieldOf("host", "memoryLimit"), "a number of bytes", memoryLimit);
  }
  if (logger !== undefined) checkLogger(logger);
}

export function environmentOf(host: Host): Record<string, string | undefined> {
  return host.env ?? globalThis.process?.env ?? {};
}

/** Undefined if it is not set. */
export function variable(host: Host, name: string): string | undefined {
  const text = environmentOf(host)[name];
  return text === undefined ? undefined : checkString(text, fieldOf(fieldOf("host", "env"), name));
}
