// Messages for `taskfit serve`, and ways to give them to the built command.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { ROOT } from "../../support/programs.js";

export const SERVE = [join(ROOT, "dist/cli.js"), "serve"];

export const request = (id, method, ...params) => ({ jsonrpc: "2.0", id, method, params });
export const notification = (method, ...params) => request(undefined, method, ...params);
export const lineOf = (message) => (typeof message === "string" ? message : JSON.stringify(message));
export const failure = (id, code, name = "invalid-input") => ({
  jsonrpc: "2.0",
  id,
  error: { code, message: expect.any(String), data: { code: name, path: expect.any(Array) } },
});
export const success = (id, result) => ({ jsonrpc: "2.0", id, result });

/** Gives the built command all its input at once. */
export function exchange(input, ...flags) {
  const bytes = Array.isArray(input) ? input.map((message) => `${lineOf(message)}\n`).join("") : input;
  const options = { input: bytes, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [...SERVE, ...flags], options);
  expect(status, stderr).toBe(0);
  const lines = stdout.split("\n");
  expect(lines.pop()).toBe("");
  return { stdout, stderr, responses: lines.map((line) => JSON.parse(line)) };
}

/** The result or the error of each `[method, ...params]`. */
export function outcomes(calls, ...flags) {
  const requests = calls.map(([method, ...params], id) => request(id, method, ...params));
  const { responses } = exchange(requests, ...flags);
  expect(responses.map(({ id }) => id)).toEqual([...calls.keys()]);
  return responses.map((response) => response.error ?? response.result);
}
