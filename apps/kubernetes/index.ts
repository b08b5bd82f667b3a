import { ApiClient } from "./api/client.js";
import { loadCredentials } from "./api/credentials.js";
import { type Address, type Health, serveEndpoints } from "./endpoints.js";
import { LeaderElection } from "./leader-election.js";
import { log } from "./log.js";
import { Scheduler, type SchedulingOptions } from "./scheduler.js";

export interface SchedulerOptions extends SchedulingOptions {
  kubeconfig?: string;
  listen?: Address;
  leaderElect?: boolean;
  leaderElectNamespace: string;
}

type Outcome = "stopped" | "deposed";

/** A replica that stands by is ready too, or a rolling update would never go on. */
function healthOf(scheduler: Scheduler, election: LeaderElection | undefined): Health {
  const isLeader = (): boolean => election?.isLeader ?? true;
  const isReady = (): boolean => (isLeader() ? scheduler.isReady : Boolean(election?.isInTouch));
  return { isReady, metrics: () => scheduler.metrics({ ready: Number(isReady()), leader: Number(isLeader()) }) };
}

/** Returns whether every binding that was sent has been answered. */
async function schedule(scheduler: Scheduler, until: Promise<unknown>): Promise<boolean> {
  const [, isSettled] = await Promise.all([scheduler.run(), until.then(() => scheduler.stop())]);
  return isSettled;
}

/** The watches start only once it leads, so that it knows every binding that the last leader made. */
async function scheduleAsLeader(
  scheduler: Scheduler,
  election: LeaderElection,
  stopped: Promise<unknown>,
): Promise<Outcome> {
  const stopping = new AbortController();
  void stopped.then(() => stopping.abort());
  await election.acquire(stopping.signal);
  const ended = new AbortController();
  const renewing = election.renew(ended.signal);
  const isSettled = stopping.signal.aborted || (await schedule(scheduler, Promise.race([stopped, renewing])));
  ended.abort();
  await renewing;
  // A binding without an answer may yet land, so the Lease is then left to run out.
  if (isSettled) await election.release();
  return stopping.signal.aborted ? "stopped" : "deposed";
}

/** Schedules the pods that name it, until `stopped` settles or it loses its Lease. */
export async function runScheduler(options: SchedulerOptions, stopped: Promise<unknown>): Promise<Outcome> {
  const { leaderElect, leaderElectNamespace, schedulerName, listen } = options;
  const credentials = await loadCredentials(options.kubeconfig);
  const leaseClient = new ApiClient(credentials);
  const election = leaderElect ? new LeaderElection(leaseClient, leaderElectNamespace, schedulerName) : undefined;
  const scheduler = new Scheduler(new ApiClient(credentials, () => election?.isLeader ?? true), options);
  const endpoints = listen && (await serveEndpoints(healthOf(scheduler, election), listen));
  log(`Connecting to ${credentials.server.origin}`);
  let outcome: Outcome = "stopped";
  if (election) outcome = await scheduleAsLeader(scheduler, election, stopped);
  else await schedule(scheduler, stopped);
  leaseClient.close();
  endpoints?.close();
  endpoints?.closeAllConnections();
  log(outcome === "deposed" ? "Lost the Lease, and stopped" : "Stopped");
  return outcome;
}
