// A real etcd and kube-apiserver on loopback, with the role of examples/kubernetes. The benchmark uses this too.

import { execFile } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import type { KubeObject, Node, Pod } from "../../../apps/manifests/objects.js";
import { freePorts, Program, until } from "../program.js";

const AT_ONCE = 16;

export async function inParallel<T>(items: T[], action: (item: T) => Promise<unknown>): Promise<void> {
  const remaining = items.values();
  async function work(): Promise<void> {
    for (const item of remaining) await action(item);
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

export function podPath({ metadata }: Pod): string {
  return `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
}

export interface TypedObject extends KubeObject {
  apiVersion: string;
  kind: string;
  status?: object;
}

export function collectionOf({ apiVersion, kind, metadata: { namespace } }: TypedObject): string {
  const group = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
  const plural = `${kind.toLowerCase().replace(/ss$/, "sse").replace(/y$/, "ie")}s`;
  return `${group}${namespace ? `/namespaces/${namespace}` : ""}/${plural}`;
}

export class ControlPlane {
  readonly folder = mkdtempSync(join(tmpdir(), "taskfit-kubernetes-"));
  readonly certificate = join(this.folder, "certs/apiserver.crt");
  readonly adminToken = randomUUID();
  /** The example's service account. */
  schedulerToken = "";
  port = 0;
  #etcdUrl = "";
  #etcd: Program | undefined;
  #apiServer: Program | undefined;
  #controllers: Program | undefined;
  readonly #agent = new Agent({ keepAlive: true });
  #ca: Buffer | undefined;

  get url(): string {
    return `https://127.0.0.1:${this.port}`;
  }

  /** A benchmark has etcd wait for the disk, as a real one does. */
  async start({ isDurable } = { isDurable: true }): Promise<void> {
    const [port, etcdPort, peerPort] = await freePorts(3);
    const peers = `http://127.0.0.1:${peerPort}`;
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    this.port = port as number;
    this.#etcdUrl = `http://127.0.0.1:${etcdPort}`;
    this.file("sa.key", privateKey.export({ type: "pkcs1", format: "pem" }).toString());
    this.file("tokens.csv", `${this.adminToken},admin,1,system:masters\n`);
    const etcd = new Program("etcd", [
      `--data-dir=${join(this.folder, "etcd")}`,
      `--listen-client-urls=${this.#etcdUrl}`,
      `--advertise-client-urls=${this.#etcdUrl}`,
      `--listen-peer-urls=${peers}`,
      `--initial-advertise-peer-urls=${peers}`,
      `--initial-cluster=default=${peers}`,
      `--unsafe-no-fsync=${!isDurable}`,
    ]);
    this.#etcd = etcd;
    await etcd.until("etcd to listen", () => fetch(`${this.#etcdUrl}/health`).catch(() => false));
    await this.startApiServer();
    await this.kubectl("create", "--save-config", "--validate=false", "-f", "examples/kubernetes/rbac.yaml");
    this.schedulerToken = await this.tokenOf("taskfit");
  }

  /** For a service account in the example's namespace. */
  async tokenOf(account: string): Promise<string> {
    const path = `/api/v1/namespaces/taskfit/serviceaccounts/${account}/token`;
    return (await this.call<{ status: { token: string } }>("POST", path, { spec: {} })).status.token;
  }

  /** The real controllers of these names. They run until the control plane stops. */
  startControllers(names: string[]): void {
    this.#controllers = new Program("kube-controller-manager", [
      `--kubeconfig=${this.kubeconfig(this.adminToken)}`,
      `--controllers=${names}`,
      "--bind-address=127.0.0.1",
      "--secure-port=0",
      "--leader-elect=false",
      "--kube-api-qps=5000",
      "--kube-api-burst=5000",
      // A claim whose update met a conflict waits for the next round.
      "--pvclaimbinder-sync-period=2s",
    ]);
  }

  async startApiServer(moreFlags: string[] = []): Promise<void> {
    const key = join(this.folder, "sa.key");
    this.#apiServer = new Program("kube-apiserver", [
      `--etcd-servers=${this.#etcdUrl}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      `--secure-port=${this.port}`,
      "--endpoint-reconciler-type=none",
      `--cert-dir=${join(this.folder, "certs")}`,
      `--token-auth-file=${join(this.folder, "tokens.csv")}`,
      "--authorization-mode=RBAC",
      `--service-account-issuer=${this.url}`,
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
      "--service-cluster-ip-range=10.0.0.0/24",
      "--delete-collection-workers=8",
      // These wait for controllers that do not run here.
      "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
      ...moreFlags,
    ]);
    await this.#apiServer.until("the API server to be ready", async () => {
      if (!existsSync(join(this.folder, "certs/apiserver.key"))) return false;
      this.#ca = readFileSync(this.certificate);
      const answers = ["/readyz", "/api/v1/namespaces/default"].map((path) => this.send("GET", path).catch(() => {}));
      return (await Promise.all(answers)).every((response) => response?.resume().statusCode === 200);
    });
  }

  async killApiServer(): Promise<void> {
    await this.#apiServer?.stop();
  }

  async stop(): Promise<void> {
    this.#agent.destroy();
    await this.#controllers?.stop();
    await this.killApiServer();
    await this.#etcd?.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Writes a file that goes when the control plane stops, and returns its path. */
  file(name: string, contents: string | object): string {
    const path = join(this.folder, name);
    writeFileSync(path, typeof contents === "string" ? contents : JSON.stringify(contents));
    return path;
  }

  /** For this server, or for a plain HTTP proxy in front of it. */
  kubeconfig(token = this.schedulerToken, server = this.url): string {
    const trust =
      server === this.url ? { "certificate-authority": this.certificate } : { "insecure-skip-tls-verify": true };
    return this.file(`${randomUUID()}.kubeconfig`, {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: "test", cluster: { server, ...trust } }],
      users: [{ name: "test", user: { token } }],
      contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
      "current-context": "test",
    });
  }

  /** As the administrator, unless the headers say otherwise. */
  send(method: string, path: string, body?: string, more: object = {}): Promise<IncomingMessage> {
    const type = method === "PATCH" ? "application/strategic-merge-patch+json" : "application/json";
    const headers = {
      authorization: `Bearer ${this.adminToken}`,
      "content-type": type,
      "content-length": Buffer.byteLength(body ?? ""),
      ...more,
    };
    return new Promise((resolve, reject) => {
      const options = { method, headers, agent: this.#agent, ca: this.#ca };
      request(this.url + path, options, resolve)
        .on("error", reject)
        .end(body);
    });
  }

  async call<T>(method: string, path: string, body?: object): Promise<T> {
    const response = await this.send(method, path, body && JSON.stringify(body));
    const answer = await text(response);
    if ((response.statusCode as number) >= 300) throw new Error(`${method} ${path}: ${answer}`);
    return JSON.parse(answer);
  }

  kubectl(...args: string[]): Promise<string> {
    return this.kubectlWith(this.kubeconfig(this.adminToken), ...args);
  }

  async kubectlWith(KUBECONFIG: string, ...args: string[]): Promise<string> {
    const env = { PATH: process.env.PATH, HOME: this.folder, KUBECONFIG };
    return (await promisify(execFile)("kubectl", args, { env })).stdout;
  }

  async definePodGroups(): Promise<void> {
    const isServed = async (): Promise<boolean> =>
      (await this.send("GET", "/apis/scheduling.x-k8s.io/v1alpha1/podgroups")).resume().statusCode === 200;
    if (await isServed()) return;
    await this.kubectl("create", "--validate=false", "-f", "test/hosts-real/kubernetes/pod-groups.yaml");
    await until("PodGroups to be served", isServed);
  }

  /** Objects that have an `apiVersion` and a `kind`. One that has a status gets it afterwards. */
  create(objects: TypedObject[]): Promise<void> {
    return inParallel(objects, async (object) => {
      const path = collectionOf(object);
      await this.call("POST", path, object);
      if (object.status) await this.call("PATCH", `${path}/${object.metadata.name}/status`, { status: object.status });
    });
  }

  addNodes(nodes: Node[]): Promise<void> {
    return inParallel(nodes, (node) => this.call("POST", "/api/v1/nodes", node));
  }

  /** A new pod's status is ignored, so one that has a status gets it afterwards. */
  addPods(pods: Pod[]): Promise<void> {
    return inParallel(pods, async (pod) => {
      await this.call("POST", `/api/v1/namespaces/${pod.metadata.namespace}/pods`, pod);
      if (pod.status) await this.call("PATCH", `${podPath(pod)}/status`, { status: pod.status });
    });
  }

  async list<T>(resource: string): Promise<T[]> {
    return (await this.call<{ items: T[] }>("GET", `/api/v1/${resource}`)).items;
  }
}
