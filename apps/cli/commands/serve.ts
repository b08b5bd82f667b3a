import { invalid } from "../../../bindings/core/errors.js";
import { checkQuantity } from "../../../bindings/engine/quantity.js";
import type { Policy } from "../../../bindings/engine/types.js";
import { engineMethods } from "../../serve/methods.js";
import { serveLines } from "../../serve/server.js";

/** A little less than the longest string that Node can hold. */
const LONGEST_LINE = 500 * 2 ** 20;

function checkLineLimit(text: string): number {
  const bytes = Math.floor(checkQuantity(text, "--max-line"));
  if (bytes < 1 || bytes > LONGEST_LINE) throw invalid("--max-line", "a number of bytes from 1 to 500Mi", text);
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
