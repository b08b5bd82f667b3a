import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { Engine } from "taskfit";
import { describe, expect, it, vi } from "vitest";
import { errorFrom, oneWorker, poolOf, stateOf } from "./helpers.js";

describe("engines", () => {
  it("share no workers, tasks or options", () => {
    const workers = [
      { id: "large", resources: { CPU: 8 } },
      { id: "small", resources: { CPU: 2 } },
    ];
    const first = poolOf(workers, { policy: "first-fit", decimals: { CPU: 0 } });
    const second = poolOf(workers);
    const task = { id: "t", resources: { CPU: 1.5 } };
    const { lease } = first.place(task);
    expect(second.release(lease)).toBe(false);
    second.place(task);
    const free = (engine) => engine.workers().map((worker) => worker.free.CPU);
    expect([free(first), free(second)]).toEqual([
      [7, 2],
      [8, 0.5],
    ]);
  });

  it("are not disturbed when another grows", () => {
    const small = oneWorker({ CPU: 2 });
    small.place({ id: "t", resources: { CPU: 1 } });
    const before = stateOf(small);
    poolOf(Array.from({ length: 20_000 }, (_, i) => ({ id: `w${i}`, resources: { CPU: i } })));
    expect(stateOf(small)).toEqual(before);
    expect(small.place({ resources: { CPU: 1 } }).worker).toBe("w");
  });

  it("keep no reference to what they are given or return", () => {
    const spec = { id: "w", resources: { GPU: { devices: 2 } }, labels: { zone: "a" }, taints: ["t"] };
    const engine = poolOf([spec]);
    const placed = engine.place({ resources: { GPU: 1 }, tolerations: ["t"] });
    const scores = engine.scoreAll([{}]);
    const before = structuredClone(stateOf(engine));
    spec.resources.GPU.devices = 9;
    spec.labels.zone = "b";
    spec.taints.pop();
    placed.devices.GPU.push(1);
    engine.worker("w").devices.GPU.fill(7);
    engine.scoreAll([{ tolerations: ["t"] }]);
    expect(stateOf(engine)).toEqual(before);
    expect([...scores]).toEqual([Infinity]);
  });
});

describe("the module option", () => {
  const EMPTY_MODULE = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
  const compile = (bytes) => new WebAssembly.Module(bytes);

  it("runs the built package on taskfit.wasm, and compiles nothing itself", async () => {
    const module = compile(readFileSync("dist/taskfit.wasm"));
    // Another test file may have made the package compile its core already.
    vi.resetModules();
    const built = await import("../../dist/index.js");
    const forbidden = new Proxy(WebAssembly.Module, { construct: () => expect.fail("compiled a module") });
    const descriptors = Object.getOwnPropertyDescriptors(WebAssembly);
    vi.stubGlobal("WebAssembly", Object.create(null, { ...descriptors, Module: { value: forbidden } }));
    try {
      const engines = [new built.Engine({ module }), new built.Engine({ module })];
      engines[0].addWorker({ id: "w", resources: { CPU: 1 } });
      expect(engines.map((engine) => engine.place({ resources: { CPU: 1 } })?.worker)).toEqual(["w", undefined]);
      const spreadOut = [{ spread: { group: "g", maxSkew: 1 } }];
      expect(built.planCapacity(spreadOut, [{ id: "t" }], { module, ordered: true }).order).toEqual([0]);
      expect(() => new built.Engine()).toThrow("compiled a module");
    } finally {
      vi.unstubAllGlobals();
    }
  });

  it("names the field if a module from another realm is frozen", async () => {
    const bytes = readFileSync("dist/taskfit.wasm");
    const module = Object.freeze(runInNewContext("new WebAssembly.Module(bytes)", { bytes }));
    const built = await import("../../dist/index.js");
    expect(() => new built.Engine({ module })).toThrow(/^module: .*not frozen/);
  });

  it.each([
    ["bytes", () => readFileSync("dist/taskfit.wasm"), "WebAssembly.Module"],
    ["some other module", () => compile(EMPTY_MODULE), "same release"],
    // These tests run the debug core, so to them the released one is another build.
    ["another build of the core", () => compile(readFileSync("dist/taskfit.wasm")), "same release"],
  ])("refuses %s", (_, make, words) => {
    const error = errorFrom(() => new Engine({ module: make() }));
    expect(error.code).toBe("invalid-input");
    expect(error.message).toMatch(new RegExp(`^module: .*${words}`));
  });
});
