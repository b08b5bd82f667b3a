// Health checks and metrics over HTTP.

import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { TaskfitError } from "taskfit";
import { log, messageOf } from "./log.js";

export interface Address {
  host: string;
  port: number;
}

export interface Health {
  isReady(): boolean;
  metrics(): string;
}

function answer(health: Health, path: string | undefined): [status: number, body: string] {
  if (path === "/healthz") return [200, "ok\n"];
  if (path === "/readyz") return health.isReady() ? [200, "ok\n"] : [503, "not watching the cluster\n"];
  if (path === "/metrics") return [200, health.metrics()];
  return [404, "try /healthz, /readyz or /metrics\n"];
}

export async function serveEndpoints(health: Health, { host, port }: Address): Promise<Server> {
  const server = createServer((request, response) => {
    const [status, body] = answer(health, request.url?.split("?")[0]);
    response.writeHead(status, { "content-type": "text/plain; version=0.0.4; charset=utf-8" }).end(body);
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new TaskfitError("invalid-input", `--listen: ${messageOf(error)}`);
  }
  const bound = (server.address() as AddressInfo).port;
  log(`Serving /healthz, /readyz and /metrics at http://${host.includes(":") ? `[${host}]` : host}:${bound}`);
  return server;
}
