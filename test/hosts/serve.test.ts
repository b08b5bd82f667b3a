import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { Engine, planCapacity, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { LineSplitter } from "../../apps/serve/lines.js";
import { engineMethods } from "../../apps/serve/methods.js";
import { serveLines } from "../../apps/serve/server.js";
import { Random } from "../../apps/support/random.js";
import { generateTask, generateWorkers } from "../../apps/support/sample-cluster.js";
import { ROOT, taskfit } from "../support/programs.js";

const SERVE = [join(ROOT, "dist/cli.js"), "serve"];

const request = (id, method, ...params) => ({ jsonrpc: "2.0", id, method, params });
const notification = (method, ...params) => request(undefined, method, ...params);
const lineOf = (message) => (typeof message === "string" ? message : JSON.stringify(message));
const failure = (id, code, name = "invalid-input") => ({
  jsonrpc: "2.0",
  id,
  error: { code, message: expect.any(String), data: { code: name, path: expect.any(Array) } },
});
const success = (id, result) => ({ jsonrpc: "2.0", id, result });

/** Gives the built command all its input at once. */
function exchange(input, ...flags) {
  const bytes = Array.isArray(input) ? input.map((message) => `${lineOf(message)}\n`).join("") : input;
  const options = { input: bytes, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [...SERVE, ...flags], options);
  expect(status, stderr).toBe(0);
  const lines = stdout.split("\n");
  expect(lines.pop()).toBe("");
  return { stdout, stderr, responses: lines.map((line) => JSON.parse(line)) };
}

/** The result or the error of each `[method, ...params]`. */
function outcomes(calls, ...flags) {
  const requests = calls.map(([method, ...params], id) => request(id, method, ...params));
  const { responses } = exchange(requests, ...flags);
  expect(responses.map(({ id }) => id)).toEqual([...calls.keys()]);
  return responses.map((response) => response.error ?? response.result);
}

describe("the methods", () => {
  it("include every one of Engine's and Queue's", () => {
    const names = [Engine, Queue].flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype));
    expect(names.filter((name) => name !== "constructor" && !engineMethods("best-fit").has(name))).toEqual([]);
  });

  it("are those that the manual lists", () => {
    const [, table] = /^## Methods$(.*?)^## /ms.exec(readFileSync(join(ROOT, "docs/serve.md"), "utf8"));
    const listed = table.match(/^\|[^|]+/gm).flatMap((cell) => cell.match(/(?<=`)\w+/g) ?? []);
    expect(listed.sort()).toEqual([...engineMethods("best-fit").keys()].sort());
  });

  it("plan capacity as the library does", () => {
    const tasks = [3, 3, 2, 9].map((CPU) => ({ resources: { CPU, disk: 1 } }));
    const types = (endless) => [{ id: "small", resources: { CPU: 5, disk: endless }, cost: 2, max: endless }];
    expect(outcomes([["planCapacity", tasks, types("Infinity")]])).toEqual([planCapacity(tasks, types(Infinity))]);
    const options = { ordered: true, decimals: { CPU: 0 } };
    const ordered = planCapacity(tasks, types(Infinity), options);
    expect(outcomes([["planCapacity", tasks, types("Infinity"), options]])).toEqual([ordered]);
  });

  it.each(["best-fit", "least-loaded", "min-fragmentation"])("answer as the library does, under %s", (policy) => {
    const random = new Random(7);
    const tasks = (count) => Array.from({ length: count }, () => generateTask(random));
    const calls = [
      ...generateWorkers(60, random).map((worker) => ["addWorker", worker]),
      ["scoreAll", tasks(40)],
      ["candidates", generateTask(random), 3],
      ["placeGroup", tasks(4), "strict-spread"],
      ["placeGroup", tasks(2), "spread", { within: "zone", near: ["rack"] }],
      ["placeGroup", [{}], "pack", { within: "no-such-label" }],
      ["place", { id: "named", resources: { CPU: 1 }, movable: true }],
      ["resize", "named", { CPU: 2 }],
      ["planMoves", { goal: "balance", maxMoves: 3 }],
      ["move", "named"],
      ["adopt", { resources: { CPU: 500 } }, "node-3"],
      ["placeColumns", { shapes: tasks(3), shape: [2, 0, 1, 1], resources: { CPU: [1, 0, 9000, 0.5] } }],
      ["placeColumns", {}],
      ["releaseAll", [7, 7, "absent", 1]],
      ["placeAll", tasks(1500)],
      ["explain", { resources: { GPU: 8 } }],
      ["place", { resources: { GPU: 9 } }],
      ["placement", "named"],
      ["task", "named"],
      ["totals"],
      ["release", 2],
      ["release", 2],
      ["placement", 2],
      ["task", 2],
      ["updateWorker", "node-1", { draining: true }],
      ["removeWorker", "node-2"],
      ["worker", "node-2"],
      ["placeAll", tasks(20), { optimize: true }],
      ["placements", "node-4"],
      ["placements"],
      ["workers"],
    ];
    const engine = new Engine({ policy });
    const travelled = (_, value) => (ArrayBuffer.isView(value) ? [...value] : value === Infinity ? "Infinity" : value);
    const expected = calls.map(([method, ...params]) => engine[method](...params) ?? null);
    expect(outcomes(calls, "--policy", policy)).toEqual(JSON.parse(JSON.stringify(expected, travelled)));
  });

  it('read "Infinity" as a number only where a number belongs', () => {
    const word = "Infinity";
    const spread = [{ group: word, maxSkew: word, maxPerDomain: word }];
    const task = { id: word, resources: { [word]: 5 }, selector: { maxTasks: word }, spread };
    const worker = { id: word, resources: { [word]: word }, labels: { maxTasks: word }, maxTasks: word };
    const [, placed, state, candidates, scores, queue] = outcomes([
      ["addWorker", worker],
      ["place", task],
      ["worker", word],
      ["candidates", {}, word],
      ["scoreAll", [{ resources: { CPU: word } }, {}]],
      ["createQueue", { patience: word, tenants: { a: { quota: { CPU: word } } } }],
    ]);
    expect(placed).toEqual({ lease: 1, worker: word, task: word });
    expect(state).toMatchObject({ labels: { maxTasks: word }, maxTasks: word, free: { [word]: word } });
    expect([candidates, scores, queue]).toEqual([[{ worker: word, score: 0 }], [word, 0], null]);
  });

  it('read "Infinity" in a column and in its shapes', () => {
    const word = "Infinity";
    const shapes = [{ resources: { disk: word }, selector: { kind: [word] }, spread: { group: word, maxSkew: word } }];
    const [, result, refusal, released] = outcomes([
      ["addWorker", { id: word, resources: { CPU: 2, disk: word, net: word }, labels: { kind: word } }],
      ["placeColumns", { shapes, resources: { CPU: [1, word, 1], net: [word, 1, 1] } }],
      ["placeColumns", { resources: { CPU: [0, null] } }],
      ["releaseAll", [1, 2, 3, word]],
    ]);
    expect(result).toEqual({ placed: 2, leases: [1, 0, 2], workers: [0, -1, 0], workerIds: [word] });
    expect(refusal.data).toEqual({ code: "invalid-input", path: ["resources", "CPU", 1] });
    expect(released).toBe(2);
  });

  it("take 1e999 for Infinity, and __proto__ for a name", () => {
    const add =
      '{"jsonrpc":"2.0","method":"addWorker","params":[{"id":"a","resources":{"x":1e999,"__proto__":"Infinity"}}]}';
    const { stdout } = exchange([add, request(1, "worker", "a")]);
    expect(stdout).toContain('"capacity":{"x":"Infinity","__proto__":"Infinity"}');
  });

  it("take null for a parameter left out, but not for an amount", () => {
    const [, group, refusal] = outcomes([
      ["addWorker", { id: "a" }],
      ["placeGroup", [{}], null],
      ["place", { resources: { CPU: null } }],
    ]);
    expect(group).toEqual([{ lease: 1, worker: "a" }]);
    expect(refusal.message).toMatch(/^resources.CPU: /);
  });

  it("pass a prepared task and a snapshot to another server, and to the library", () => {
    const [, , prepared, refusal, snapshot] = outcomes([
      ["addWorker", { id: "a", resources: { CPU: 3 } }],
      ["place", { id: "held", resources: { CPU: 1 } }],
      ["prepare", { resources: { CPU: 2 } }],
      ["prepare", { id: "named" }],
      ["snapshot"],
    ]);
    expect(refusal.message).toMatch(/^id: /);
    expect(Engine.restore(Buffer.from(snapshot, "base64")).worker("a").free).toEqual({ CPU: 2 });
    const [restored, damaged, wrong, placed, released] = outcomes([
      ["restore", snapshot],
      ["restore", snapshot.slice(0, -8)],
      ["restore", [1, 2]],
      ["placeAll", [prepared, prepared]],
      ["release", "held"],
    ]);
    expect([damaged.data.code, wrong.data.code]).toEqual(["bad-snapshot", "invalid-input"]);
    expect([restored, placed, released]).toEqual([null, [{ lease: 2, worker: "a" }, null], true]);
  });

  it("run a queue, until the engine is replaced", () => {
    const task = (id, priority) => ({ id, priority, resources: { CPU: 1 } });
    const results = outcomes([
      ["dispatch"],
      ["createQueue", { preempt: true }],
      ["addWorker", { id: "a", resources: { CPU: 1 } }],
      ["submit", task("low", 0)],
      ["dispatch"],
      ["submitGroup", [task("high", 1)]],
      ["dispatch"],
      ["pending"],
      ["cancel", "low"],
      ["reset"],
      ["pending"],
      ["workers"],
    ]);
    const [low, high] = ["low", "high"].map((id, index) => ({ lease: index + 1, worker: "a", task: id }));
    const noQueue = expect.objectContaining({ message: expect.stringContaining("createQueue") });
    expect(results.filter((result) => result !== null)).toEqual([
      noQueue,
      { started: [low], evicted: [] },
      { started: [high], evicted: [low] },
      ["low"],
      true,
      noQueue,
      [],
    ]);
  });

  it("answer as the library's queue does, at the times that the client gives", () => {
    const task = (id, CPU, more) => ({ id, resources: { CPU }, tenant: "a", ...more });
    const options = { order: "shortest", preempt: true, handover: true, defaultTenant: { quota: { CPU: 4 } } };
    const calls = [
      ["setTime", 100],
      ["submit", task("first", 4, { duration: 50 })],
      ["next", "w"],
      ["submit", task("long", 4, { duration: 900 })],
      ["submit", task("short", 4, { duration: 5 })],
      ["submit", task("polite", 5, { priority: 1, preempt: false })],
      ["next", "w"],
      ["setTime", 130],
      ["status", "short"],
      ["status", "polite"],
      ["status", "first"],
      ["setTenant", "a", { weight: 2 }],
      ["dispatch"],
      ["setPriority", "long", 2],
      ["setPriority", 7, 2],
      ["dispatch"],
      ["status", "long"],
      ["stats"],
    ];
    let time = 0;
    const queue = new Queue(new Engine(), { ...options, clock: () => time });
    queue.engine.addWorker({ id: "w", resources: { CPU: 6 } });
    const expected = calls.map(([method, ...params]) => {
      if (method !== "setTime") return queue[method](...params) ?? null;
      [time] = params;
      return null;
    });
    const results = outcomes([["addWorker", { id: "w", resources: { CPU: 6 } }], ["createQueue", options], ...calls]);
    expect(results.slice(2)).toEqual(expected);
    expect(results).toContainEqual(expect.objectContaining({ reason: "handover", waited: 30 }));
  });

  it('read "Infinity" in a duration and in every quota', () => {
    const terms = { quota: { CPU: "Infinity" } };
    const results = outcomes([
      ["createQueue", { defaultTenant: terms }],
      ["addWorker", { id: "w" }],
      ["setTenant", "Infinity", terms],
      ["submitGroup", [{ id: "endless", duration: "Infinity" }]],
      ["next", "w"],
      ["placeColumns", { shapes: [{ duration: "Infinity" }], shape: [0] }],
    ]);
    expect(results).toMatchObject([null, null, null, null, { task: "endless" }, { placed: 1 }]);
  });

  it("let no time pass until the client gives it, and keep it after a mistake", () => {
    const results = outcomes([
      ["createQueue"],
      ["submit", { id: "t" }],
      ["status", "t"],
      ["setTime", 5000],
      ["status", "t"],
      ["setTime", 5007],
      ["setTime", "Infinity"],
      ["setTime"],
      ["status", "t"],
    ]);
    const answers = results.filter(Boolean).map((result) => result.waited ?? result.data.path);
    expect(answers).toEqual([0, 0, ["time"], ["time"], 7]);
  });

  it("pass a queue to another server, and to the library", () => {
    const [ofEngine, ofQueue] = outcomes([
      ["setTime", 10],
      ["addWorker", { id: "a", resources: { CPU: 1 } }],
      ["createQueue"],
      ...["runs", "waits"].map((id) => ["submit", { id, resources: { CPU: 1 } }]),
      ["dispatch"],
      ["snapshot"],
      ["snapshotQueue"],
    ]).slice(-2);
    expect(Queue.restore(Buffer.from(ofQueue, "base64")).pending()).toEqual(["waits"]);
    const results = outcomes([
      ["restoreQueue", ofQueue],
      ["restoreQueue", ofQueue.slice(0, -8)],
      ["restoreQueue", ofEngine],
      ["restore", ofQueue],
      ["pending"],
      ["setTime", 25],
      ["status", "waits"],
      ["release", "runs"],
      ["next", "a"],
    ]);
    const refusal = { data: { code: "bad-snapshot" } };
    expect(results.slice(0, 4)).toMatchObject([null, refusal, refusal, refusal]);
    expect(results.slice(4)).toMatchObject([["waits"], null, { waited: 15 }, true, { lease: 2, task: "waits" }]);
  });

  it("reset with other decimals, under the command's policy", () => {
    const huge = ["addWorker", { id: "a", resources: { disk: "500Ti" } }];
    const calls = [huge, ["reset", { decimals: { disk: 0 } }], huge, ["reset", { policy: "none" }], ["candidates", {}]];
    const [refusal, , added, mistake, candidates] = outcomes(calls, "--policy", "first-fit");
    expect([refusal.data.code, added, mistake.code]).toEqual(["limit", null, -32602]);
    expect(candidates).toEqual([{ worker: "a", score: 0 }]);
  });
});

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

describe("the streams", () => {
  it("are cut into the same lines wherever the chunks end", () => {
    const chunks = fc.array(fc.string({ unit: fc.constantFrom("a", "b", "c", "\n") }));
    const property = fc.property(chunks, (texts) => {
      const splitter = new LineSplitter(4);
      const lines = [...texts.flatMap((text) => [...splitter.push(Buffer.from(text))]), splitter.take()];
      const whole = texts.join("").split("\n");
      expect(lines).toEqual(whole.map((line) => (line.length > 4 ? line.length : Buffer.from(line))));
    });
    fc.assert(property, { seed: 1 });
  });

  it("stop, even within a batch, while the client does not read", async () => {
    let calls = 0;
    const methods = new Map([["next", () => String(++calls).padEnd(1000)]]);
    const batch = Buffer.from(`${lineOf(Array(1000).fill(request(1, "next")))}\n`);
    const output = new Writable({ write: (_chunk, _encoding, done) => done() });
    output.cork();
    const served = serveLines({ methods, maxLine: 1e6, warn() {} }, Readable.from([batch, batch]), output);
    for (let turn = 0; turn < 50; turn++) await setImmediate();
    expect(calls).toBeGreaterThan(0);
    expect(calls).toBeLessThan(100);
    output.uncork();
    await served;
    expect(calls).toBe(2000);
  });

  it("answer at once, skip a line longer than any string, and end quietly when the client leaves", async () => {
    const server = spawn(process.execPath, SERVE);
    const errors = server.stderr.toArray();
    const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
    async function ask(text) {
      server.stdin.write(`${text}\n`);
      return JSON.parse((await lines.next()).value);
    }
    const mebibyte = Buffer.alloc(2 ** 20, "x");
    for (let sent = 0; sent < 600; sent++) if (!server.stdin.write(mebibyte)) await once(server.stdin, "drain");
    expect((await ask("")).error.message).toContain("629,145,600 bytes is past the limit of 67,108,864");
    expect(await ask(lineOf(request(1, "parseQuantity", "1Ki")))).toEqual(success(1, 1024));
    await once(server.stdout.destroy(), "close");
    server.stdin.write(`${lineOf(request(2, "workers"))}\n`);
    expect(await once(server, "exit")).toEqual([0, null]);
    expect(await errors).toEqual([]);
  });
});

it.each([
  ["--policy", "none"],
  ["--max-line", "0"],
  ["--max-line", "1Gi"],
  ["--max-line", "long"],
])("serve %s %s is bad input", (flag, value) => {
  expect(taskfit(ROOT, "serve", flag, value)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(flag) });
});
