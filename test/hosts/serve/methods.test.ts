import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Engine, planCapacity, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { engineMethods } from "../../../apps/serve/methods.js";
import { Random } from "../../../apps/support/random.js";
import { generateTask, generateWorkers } from "../../../apps/support/sample-cluster.js";
import { ROOT } from "../../support/programs.js";
import { exchange, outcomes, request } from "./client.js";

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

  it("reset with other decimals, under the command's policy", () => {
    const huge = ["addWorker", { id: "a", resources: { disk: "500Ti" } }];
    const calls = [huge, ["reset", { decimals: { disk: 0 } }], huge, ["reset", { policy: "none" }], ["candidates", {}]];
    const [refusal, , added, mistake, candidates] = outcomes(calls, "--policy", "first-fit");
    expect([refusal.data.code, added, mistake.code]).toEqual(["limit", null, -32602]);
    expect(candidates).toEqual([{ worker: "a", score: 0 }]);
  });
});
