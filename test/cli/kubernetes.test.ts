// What the command says before it has a cluster. test/hosts-real has the rest.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { ROOT, run, temporaryFolder, writeFiles } from "../support/programs.js";

const home = temporaryFolder();

writeFiles(home, {
  "offline.mjs": 'import { Socket } from "node:net"; Socket.prototype.connect = () => process.exit(99);',
  "broken.yaml": "users:\n  - user: { token: hunter2\n  ]",
  "contextless.yaml": { apiVersion: "v1", kind: "Config", clusters: [], users: [], contexts: [] },
});

/** It can find no cluster of this machine's, and ends if it tries to connect to anything. */
function kubernetes(...args) {
  const offline = `--import=${pathToFileURL(join(home, "offline.mjs"))}`;
  const variables = { HOME: home, USERPROFILE: home, KUBECONFIG: "", KUBERNETES_SERVICE_HOST: "" };
  return run(home, process.execPath, [offline, join(ROOT, "dist/cli.js"), "kubernetes", ...args], variables);
}

it.each([
  [[], "found no cluster: pass --kubeconfig"],
  [["--kubeconfig", "missing.yaml"], "cannot use missing.yaml: ENOENT"],
  [["--kubeconfig", "broken.yaml"], "cannot use broken.yaml"],
  [["--kubeconfig", "contextless.yaml"], "current-context names no cluster"],
  [["--scheduler-name", "Not A Name"], "--scheduler-name"],
  [["--listen", "70000"], "Expected a port or HOST:PORT"],
  [["--policy", "fastest"], "best-fit"],
])("%j is refused: %s", (args, message) => {
  const { status, stderr } = kubernetes(...args);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/hunter2|\n +at /);
  expect(status).toBe(2);
});
