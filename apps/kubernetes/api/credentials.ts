// Finds the cluster and signs in. This is the one place that uses the optional @kubernetes/client-node.

import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import type { KubeConfig } from "@kubernetes/client-node";
import { TaskfitError } from "taskfit";
import { messageOf } from "../log.js";
import { currentContextIn } from "./kubeconfig.js";

const SIGN_IN_TIMEOUT_MS = 60_000;

/** Fills the config, and gives the file that has the user's token, if there is one. */
type Load = (config: KubeConfig) => string | undefined;

export interface Credentials {
  server: URL;
  /** Present certificates and tokens, which may rotate. It has an agent only where a proxy needs one. */
  options(): Promise<RequestOptions>;
  /** The server has turned them away, so the next `options` reads the files and runs the command afresh. */
  discard(): void;
}

async function importKubeConfig(): Promise<typeof KubeConfig> {
  try {
    return (await import("@kubernetes/client-node")).KubeConfig;
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND";
    const problem = isMissing ? "is not installed" : `did not load (${messageOf(error)})`;
    const advice = "Install it beside taskfit: npm install @kubernetes/client-node@1.4.0";
    throw new TaskfitError("invalid-input", `the Kubernetes client ${problem}. ${advice}`);
  }
}

function fromFiles(files: string[]): Load {
  return (config) => {
    const { kubeconfig, tokenFile } = currentContextIn(files);
    config.loadFromString(JSON.stringify(kubeconfig));
    return tokenFile;
  };
}

function fromServiceAccount(config: KubeConfig): undefined {
  config.loadFromCluster();
}

/** The client's own search is not used, since it ends by guessing at localhost:8080. */
function chooseSource(file: string | undefined): [name: string, load: Load] {
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST } = process.env;
  const atHome = join(homedir(), ".kube", "config");
  if (file !== undefined) return [file, fromFiles([file])];
  if (KUBECONFIG) return ["KUBECONFIG", fromFiles(KUBECONFIG.split(delimiter).filter(existsSync))];
  if (KUBERNETES_SERVICE_HOST) return ["the pod's service account", fromServiceAccount];
  if (existsSync(atHome)) return [atHome, fromFiles([atHome])];
  throw new TaskfitError("invalid-input", "found no cluster: pass --kubeconfig, set KUBECONFIG, or run in a pod");
}

function serverOf(config: KubeConfig): URL {
  const server = new URL(config.getCurrentCluster()?.server ?? "");
  if (!/^https?:$/.test(server.protocol)) throw new Error("its server must be an https:// or http:// address");
  return server;
}

/** A command that never ends would otherwise hold up every request for good. */
async function inTime(signIn: Promise<void>): Promise<void> {
  const late = AbortSignal.timeout(SIGN_IN_TIMEOUT_MS);
  await Promise.race([signIn, once(late, "abort")]);
  if (late.aborted) throw new Error(`signing in took over ${SIGN_IN_TIMEOUT_MS / 1000} s`);
}

function credentialsOf(Config: typeof KubeConfig, load: Load): Credentials {
  let config = new Config();
  let tokenFile = load(config);
  let isDiscarded = false;
  const server = serverOf(config);

  /** The user's credentials must not go to the old server if the files have since been pointed at another. */
  function reload(): void {
    const fresh = new Config();
    const freshTokenFile = load(fresh);
    if (serverOf(fresh).href !== server.href) throw new Error("the kubeconfig now names another server");
    [config, tokenFile, isDiscarded] = [fresh, freshTokenFile, false];
  }

  async function options(): Promise<RequestOptions> {
    if (isDiscarded) reload();
    const user = config.getCurrentUser();
    if (user && tokenFile) Object.assign(user, { token: readFileSync(tokenFile, "utf8").trim() });
    const applied: RequestOptions = {};
    await inTime(config.applyToHTTPSOptions(applied));
    return config.getCurrentCluster()?.proxyUrl ? applied : { ...applied, agent: undefined };
  }

  function discard(): void {
    isDiscarded = true;
  }

  return { server, options, discard };
}

export async function loadCredentials(file: string | undefined): Promise<Credentials> {
  const Config = await importKubeConfig();
  const [source, load] = chooseSource(file);
  try {
    const credentials = credentialsOf(Config, load);
    await credentials.options();
    return credentials;
  } catch (error) {
    throw new TaskfitError("invalid-input", `cannot use ${source}: ${messageOf(error).split("\n")[0]}`);
  }
}
