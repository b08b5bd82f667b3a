// Reads kubeconfig files as kubectl does, down to the one context that is in use.
//
// The official client signs in from that. Left to read the files itself, it refuses a name that two of them have, drops
// `tokenFile`, looks for an `exec` command in the working folder, and does not tell the command what is asked of it.

import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { load } from "js-yaml";
import { isObject } from "../../support/objects.js";
import { messageOf } from "../log.js";

const PATH_FIELDS = ["certificate-authority", "client-certificate", "client-key", "tokenFile", "token-file"];
const EXEC_EXTENSION = "client.authentication.k8s.io/exec";
const NAME = "current";

type Fields = Record<string, unknown>;

interface File {
  folder: string;
  contents: Fields;
}

function read(path: string): File {
  const text = readFileSync(path, "utf8");
  const folder = dirname(resolve(path));
  if (/^(\s*#.*)*\s*$/.test(text)) return { folder, contents: {} };
  try {
    const contents = load(text);
    if (isObject(contents)) return { folder, contents };
    throw new Error("expected a kubeconfig");
  } catch (error) {
    // A YAML error goes on to quote the file, which holds secrets.
    throw new Error(`${messageOf(error).split("\n")[0]} in ${path}`);
  }
}

function named(list: unknown, name: unknown): Fields | undefined {
  return Array.isArray(list) ? list.find((entry) => isObject(entry) && entry.name === name) : undefined;
}

/** Paths are relative to the file that has them. A command with no folder in it is looked for on PATH. */
function withAbsolutePaths(fields: Fields, folder: string): Fields {
  const resolved = { ...fields };
  for (const name of PATH_FIELDS) {
    if (fields[name]) resolved[name] = resolve(folder, String(fields[name]));
  }
  const { exec } = fields;
  if (isObject(exec) && typeof exec.command === "string" && basename(exec.command) !== exec.command)
    resolved.exec = { ...exec, command: resolve(folder, exec.command) };
  return resolved;
}

/** The first file that has the name wins. */
function entryIn(files: File[], kind: "context" | "cluster" | "user", name: unknown): Fields | undefined {
  for (const { folder, contents } of files) {
    const entry = named(contents[`${kind}s`], name);
    if (entry) return withAbsolutePaths(isObject(entry[kind]) ? entry[kind] : {}, folder);
  }
  return undefined;
}

function clusterInfoOf(cluster: Fields): Fields {
  const { extensions, "certificate-authority": file, ...info } = cluster;
  if (file) info["certificate-authority-data"] = readFileSync(String(file), "base64");
  return { ...info, config: named(extensions, EXEC_EXTENSION)?.extension };
}

function withExecInfo(exec: Fields, cluster: Fields): Fields {
  const spec = { interactive: false, cluster: exec.provideClusterInfo ? clusterInfoOf(cluster) : undefined };
  const value = JSON.stringify({ kind: "ExecCredential", apiVersion: exec.apiVersion, spec });
  const env = [...(Array.isArray(exec.env) ? exec.env : []), { name: "KUBERNETES_EXEC_INFO", value }];
  return { ...exec, args: exec.args ?? [], env };
}

export function currentContextIn(paths: string[]): { kubeconfig: object; tokenFile: string | undefined } {
  if (paths.length === 0) throw new Error("none of its files exists");
  const files = paths.map(read);
  const context = entryIn(files, "context", files.map(({ contents }) => contents["current-context"]).find(Boolean));
  const cluster = context && entryIn(files, "cluster", context.cluster);
  if (!cluster) throw new Error("its current-context names no cluster");
  const { tokenFile, ...user } = entryIn(files, "user", context.user) ?? {};
  if (isObject(user.exec)) user.exec = withExecInfo(user.exec, cluster);
  // The client takes a plain address, such as that of `kubectl proxy`, only with this.
  if (String(cluster.server).startsWith("http:")) cluster["insecure-skip-tls-verify"] = true;
  const kubeconfig = {
    clusters: [{ name: NAME, cluster }],
    users: [{ name: NAME, user }],
    contexts: [{ name: NAME, context: { cluster: NAME, user: NAME } }],
    "current-context": NAME,
  };
  return { kubeconfig, tokenFile: tokenFile ? String(tokenFile) : undefined };
}
