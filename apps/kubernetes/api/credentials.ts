// Finds the cluster and signs in. This is the one place that uses the optional @kubernetes/client-node.

import { existsSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { homedir } from "node:os";
import { join } from "node:path";
import type { KubeConfig } from "@kubernetes/client-node";
import { TaskfitError } from "taskfit";
import { messageOf } from "../log.js";

export interface Credentials {
  server: URL;
  /** Present certificates and tokens, which may rotate. It has an agent only where a proxy needs one. */
  options(): Promise<RequestOptions>;
}

async function newKubeConfig(): Promise<KubeConfig> {
  try {
    return new (await import("@kubernetes/client-node")).KubeConfig();
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND";
    const problem = isMissing ? "is not installed" : `did not load (${messageOf(error)})`;
    const advice = "Install it beside taskfit: npm install @kubernetes/client-node@1.4.0";
    throw new TaskfitError("invalid-input", `the Kubernetes client ${problem}. ${advice}`);
  }
}

/** The client's own search is not used, since it ends by guessing at localhost:8080. */
function chooseSource(config: KubeConfig, file: string | undefined): [name: string, load: () => void] {
  const atHome = join(homedir(), ".kube", "config");
  if (file !== undefined) return [file, () => config.loadFromFile(file)];
  if (process.env.KUBECONFIG) return ["KUBECONFIG", () => config.loadFromDefault(undefined, true)];
  if (process.env.KUBERNETES_SERVICE_HOST) return ["the pod's service account", () => config.loadFromCluster()];
  if (existsSync(atHome)) return [atHome, () => config.loadFromFile(atHome)];
  throw new TaskfitError("invalid-input", "found no cluster: pass --kubeconfig, set KUBECONFIG, or run in a pod");
}

function credentialsOf(config: KubeConfig): Credentials {
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new Error("its current-context names no cluster");
  const server = new URL(cluster.server);
  if (!/^https?:$/.test(server.protocol)) throw new Error("its server must be an https:// or http:// address");
  async function options(): Promise<RequestOptions> {
    const applied: RequestOptions = {};
    await config.applyToHTTPSOptions(applied);
    return cluster?.proxyUrl ? applied : { ...applied, agent: undefined };
  }
  return { server, options };
}

export async function loadCredentials(file: string | undefined): Promise<Credentials> {
  const config = await newKubeConfig();
  const [source, load] = chooseSource(config, file);
  try {
    load();
    const credentials = credentialsOf(config);
    await credentials.options();
    return credentials;
  } catch (error) {
    // A YAML error goes on to quote the file, which holds secrets.
    throw new TaskfitError("invalid-input", `cannot use ${source}: ${messageOf(error).split("\n")[0]}`);
  }
}
