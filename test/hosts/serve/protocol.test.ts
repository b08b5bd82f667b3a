import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { engineMethods } from "../../../apps/serve/methods.js";
import { ROOT } from "../../support/programs.js";
import { exchange, failure, lineOf, notification, outcomes, request, success } from "./client.js";

describe("the protocol", () => {
  it("gives each mistake its code, and goes on", () => {
    const cases = [
      ['{"jsonrpc": "2.0", "method": "workers", "id"', failure(null, -32700)],
      ['{"jsonrpc":"2.0","id":1,"method":"place","params":[{"resources":{"CPU":Infinity}}]}', failure(null, -32700)],
      ["null", failure(null, -32600)],
      ["[]", failure(null, -32600)],
      ["[1,[]]", [failure(null, -32600), failure(null, -32600)]],
      [{ jsonrpc: "2.0", method: 1, params: "bar" }, failure(null, -32600)],
      [{ id: 1, method: "workers" }, failure(1, -32600)],
      [{ jsonrpc: "2.0", id: {}, method: "workers" }, failure(null, -32600)],
      [{ jsonrpc: "2.0", id: 2, method: "workers", params: null }, failure(2, -32600)],
      [request(3, "constructor"), failure(3, -32601)],
      [request(4, "__proto__"), failure(4, -32601)],
      [{ jsonrpc: "2.0", id: 5, method: "place", params: { task: {} } }, failure(5, -32602)],
      [request(6, "release"), failure(6, -32602)],
      [request(7, "workers", 1), failure(7, -32602)],
      [request(8, "place", { CPU: 1 }), failure(8, -32602)],
      [request(9, "removeWorker", "a"), failure(9, -32000, "unknown-worker")],
      [`{"jsonrpc":"2.0","id":10,"method":"place","params":${"[".repeat(1e5)}${"]".repeat(1e5)}}`, failure(10, -32602)],
      [{ jsonrpc: "2.0", id: 11, method: "workers" }, success(11, [])],
    ];
    const { responses, stderr } = exchange(cases.map(([message]) => message));
    expect(responses).toEqual(cases.map(([, response]) => response));
    expect(stderr).toBe("");
  });

  it("gives the path of the field at fault", () => {
    const cases = [
      [request(1, "placeAll", [{}, { resources: { "a.b c": -1 } }]), ["tasks", 1, "resources", "a.b c"]],
      [request(2, "planCapacity", [], [{ id: "t", cost: -1 }]), ["types", 0, "cost"]],
      [request(3, "reset", { module: 1 }), ["module"]],
      [request(4, "reset", []), ["options"]],
      [request(5, "restore", 1), ["snapshot"]],
      [request(6, "totals", 1), ["params"]],
      [request(7, "missing"), ["method"]],
      [request(8, "dispatch"), ["method"]],
      [request(8, "snapshotQueue"), ["method"]],
      [request(8, "createQueue", { clock: 0 }), ["clock"]],
      [request(8, "createQueue", []), ["options"]],
      [{ id: 9, method: "totals" }, ["jsonrpc"]],
      ["null", ["request"]],
      ["{", ["line"]],
    ];
    const { responses } = exchange(cases.map(([message]) => message));
    expect(responses.map(({ error }) => error.data.path)).toEqual(cases.map(([, path]) => path));
  });

  it("answers any params with a result or a TaskfitError", () => {
    const methods = [...engineMethods("best-fit").keys()];
    const key = fc.constantFrom("id", "resources", "spread", "size", "devices", "tenants", "quota", "__proto__");
    const values = [fc.constantFrom(null, true, 0, 1, -1, "a", "Infinity")];
    const call = fc.tuple(fc.constantFrom(...methods), fc.array(fc.anything({ key, values }), { maxLength: 2 }));
    const calls = fc.sample(call, { seed: 1, numRuns: 3000 }).map(([method, params]) => [method, ...params]);
    const codes = new Set(outcomes(calls).map((outcome) => outcome?.code));
    expect(codes).toEqual(new Set([undefined, -32602, -32000]));
  });

  it("runs a batch in order, and answers no notification", () => {
    const { responses, stderr } = exchange([
      [notification("addWorker", { id: "a" }), notification("missing")],
      [request("x", "place", {}), notification("release", 1), "text", request(null, "placements")],
      notification("addWorker", { id: "a" }),
    ]);
    expect(responses).toEqual([[success("x", { lease: 1, worker: "a" }), failure(null, -32600), success(null, [])]]);
    expect(stderr).toMatch(/"missing" failed: method: .*\n.*"addWorker" failed: id: there is already a worker/);
  });

  it("returns each id as it came, even past 53 bits", () => {
    const ids = ["0", "-1", '""', '"7\\"8\\\\"', "1.5", "18446744073709551615", "-9007199254740993", "1e999"];
    const ask = (id) => `{"jsonrpc":"2.0","method":"release","params":["1\\"2"],"id":${id}}`;
    const answers = ids.map((id) => `{"jsonrpc":"2.0","id":${id},"result":false}`);
    const { stdout } = exchange([...ids.map(ask), `[${ids.map(ask)}]`]);
    expect(stdout).toBe(`${answers.join("\n")}\n[${answers}]\n`);
  });

  it("finds such an id after millions of escapes", () => {
    const line = `{"jsonrpc":"2.0","method":"workers","note":"${"\\n".repeat(1e7)}","id":18446744073709551615}`;
    expect(exchange([line]).stdout).toBe('{"jsonrpc":"2.0","id":18446744073709551615,"result":[]}\n');
  });

  it("accepts a byte-order mark, CRLF, blank lines and no last newline, but only UTF-8", () => {
    const ask = lineOf(request("é", "workers"));
    const input = Buffer.concat([
      Buffer.from(`\ufeff${ask}\r\n\r\n\n`),
      Buffer.from(`${ask}\n`, "latin1"),
      Buffer.from(ask),
    ]);
    expect(exchange(input).responses).toEqual([success("é", []), failure(null, -32700), success("é", [])]);
  });

  it("refuses a line one byte past the limit, once", () => {
    const padded = (length) => lineOf(request(1, "workers")).padEnd(length);
    const { responses } = exchange([1024, 1025, 500_000, 0].map(padded), "--max-line", "1Ki");
    const tooLong = failure(null, -32600, "limit");
    expect(responses).toEqual([success(1, []), tooLong, tooLong, success(1, [])]);
  });

  it("says what the manual says", () => {
    const manual = readFileSync(join(ROOT, "docs/serve.md"), "utf8");
    const linesAfter = (arrow) => manual.split("\n").flatMap((line) => (line.startsWith(arrow) ? [line.slice(4)] : []));
    expect(linesAfter("--> ")).not.toEqual([]);
    expect(exchange(linesAfter("--> ")).stdout.trimEnd().split("\n")).toEqual(linesAfter("<-- "));
  });
});
