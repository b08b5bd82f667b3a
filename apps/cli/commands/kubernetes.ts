import { InvalidArgumentError } from "commander";
import type { Address } from "../../kubernetes/endpoints.js";
import type { SchedulerOptions } from "../../kubernetes/index.js";

const ADDRESS = /^(?:(?:\[([^\]]+)\]|([^:]+)):)?(\d{1,5})$/;
const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
const DNS_SUBDOMAIN = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;

/** A port alone is on loopback, so that nothing is exposed unasked. */
export function parseAddress(text: string): Address {
  const [, ipv6, host, port] = ADDRESS.exec(text) ?? [];
  if (port === undefined || Number(port) > 65535)
    throw new InvalidArgumentError("Expected a port or HOST:PORT, such as 10251 or 0.0.0.0:10251.");
  return { host: ipv6 ?? host ?? "127.0.0.1", port: Number(port) };
}

export function parseSchedulerName(text: string): string {
  if (DNS_SUBDOMAIN.test(text)) return text;
  throw new InvalidArgumentError("Expected lower-case letters, digits, '-' and '.'.");
}

export function parseNamespace(text: string): string {
  if (DNS_LABEL.test(text)) return text;
  throw new InvalidArgumentError("Expected up to 63 lower-case letters, digits and '-'.");
}

export async function kubernetes(options: SchedulerOptions): Promise<void> {
  const stopped = new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
  const { runScheduler } = await import("../../kubernetes/index.js");
  if ((await runScheduler(options, stopped)) === "deposed") process.exitCode = 1;
}
