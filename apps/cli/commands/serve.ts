import type { Policy } from "taskfit";
import { engineMethods } from "../../serve/methods.js";
import { serveLines } from "../../serve/server.js";
import { checkQuantity } from "../../support/checks.js";
import { invalidField } from "../../support/errors.js";

/** A little less than the longest string that Node can hold. */
const LONGEST_LINE = 500 * 2 ** 20;

function checkLineLimit(text: string): number {
  const bytes = Math.floor(checkQuantity(text, ["--max-line"]));
  if (bytes < 1 || bytes > LONGEST_LINE) throw invalidField(["--max-line"], "a number of bytes from 1 to 500Mi", text);
  return bytes;
}

export function serve({ policy, maxLine }: { policy: Policy; maxLine: string }): Promise<void> {
  const service = {
    methods: engineMethods(policy),
    maxLine: checkLineLimit(maxLine),
    warn: (message: string) => console.error(`taskfit: ${message}`),
  };
  if (process.stdin.isTTY) service.warn("reading JSON-RPC 2.0 requests, one a line. Ctrl-D ends.");
  return serveLines(service, process.stdin, process.stdout);
}
