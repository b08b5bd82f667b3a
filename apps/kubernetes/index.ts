import type { Policy } from "taskfit";
import { ApiClient } from "./api/client.js";
import { loadCredentials } from "./api/credentials.js";
import { type Address, serveEndpoints } from "./endpoints.js";
import { log } from "./log.js";
import { Scheduler } from "./scheduler.js";

export interface SchedulerOptions {
  kubeconfig?: string;
  schedulerName: string;
  policy: Policy;
  listen?: Address;
}

/** Schedules the pods that name it, until `stopped` settles. */
export async function runScheduler(options: SchedulerOptions, stopped: Promise<unknown>): Promise<void> {
  const credentials = await loadCredentials(options.kubeconfig);
  const client = new ApiClient(credentials);
  const scheduler = new Scheduler(client, options.schedulerName, options.policy);
  const endpoints = options.listen && (await serveEndpoints(scheduler, options.listen));
  log(`Connecting to ${credentials.server.origin}`);
  await Promise.all([scheduler.run(), stopped.then(() => scheduler.stop())]);
  endpoints?.close();
  endpoints?.closeAllConnections();
  log("Stopped");
}
