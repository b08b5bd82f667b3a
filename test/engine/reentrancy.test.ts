// A getter, a proxy, a `toString`, a clock or a listener may call back into the engine. Each call, inner and outer,
// gets a right answer or a TaskfitError, and the ledger stays whole.

import { AsyncQueue, Engine, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import {
  callsWith,
  FLUSH_NAMES,
  INNER_CALLS,
  listPaths,
  nestedPaths,
  primitivePaths,
  signalLike,
  TIMED_CALLS,
} from "./reentrancy/calls.js";
import { checkChangingValues, checkFalseLengths, checkResizingLists } from "./reentrancy/changes.js";
import { DISGUISES } from "./reentrancy/disguises.js";
import {
  checkAccesses,
  checkAsIfInOrder,
  checkConversions,
  checkInterruption,
  checkUninterrupted,
  isQuickPair,
  outcomeOf,
} from "./reentrancy/interruptions.js";
import { ABORT_REASON, attempt, cpu, GrantScene, isRefusal, Scene, stateOf, turn } from "./reentrancy/scene.js";

const NESTED_CALLS = callsWith(nestedPaths);

describe.each(Object.entries(DISGUISES))("with %s that call back", (_, disguise) => {
  it.each(NESTED_CALLS)("$name", (outer) => checkAccesses(outer, disguise, INNER_CALLS, isQuickPair));
});

describe("with a last getter that flushes the cache of names", () => {
  it.each(NESTED_CALLS)("$name", async (outer) => {
    const accesses = await checkUninterrupted(outer, DISGUISES.getters);
    await checkInterruption(outer, DISGUISES.getters, FLUSH_NAMES, accesses - 1);
  });
});

describe("with objects in place of numbers and text", () => {
  it.each(callsWith(primitivePaths))("$name", (outer) => checkConversions(outer, INNER_CALLS, isQuickPair));
});

describe("with values that change between reads", () => {
  it.each(NESTED_CALLS)("$name", checkChangingValues);
});

describe("with lists that grow or shrink", () => {
  it.each(callsWith(listPaths))("$name", checkResizingLists);
});

describe("with lists whose length is no count", () => {
  it.each(callsWith(listPaths))("$name", checkFalseLengths);
});

describe.each([
  ["its worker is removed", ({ engine }) => engine.removeWorker("other")],
  ["it is evicted", (scene) => scene.submit(cpu("urgent", 2, { worker: "other", priority: 1 }))],
])("when %s, a grant's abort listener", (name, loseGrant) => {
  const outer = { name, Setting: GrantScene, argumentsIn: () => [], run: loseGrant };

  it.each([...INNER_CALLS, FLUSH_NAMES])("$name", async (inner) => {
    const scene = new GrantScene();
    const grant = await scene.ready;
    const results = {};
    grant.signal.addEventListener("abort", () => {
      results.inner = attempt(() => inner.run(scene));
    });
    results.outer = attempt(() => loseGrant(scene));
    const outcome = await outcomeOf(scene, results);
    expect(results.inner).toBeDefined();
    await checkAsIfInOrder(outer, inner, outcome);
  });
});

describe.each(TIMED_CALLS)("in $name, the queue's clock", (outer) => {
  it.each([...INNER_CALLS, FLUSH_NAMES])("$name", async (inner) => {
    const scene = new outer.Setting();
    const results = {};
    scene.onClock = () => {
      scene.onClock = () => {};
      results.inner = attempt(() => inner.run(scene));
      if (results.inner.error) throw results.inner.error;
    };
    results.outer = attempt(() => outer.run(scene, ...outer.argumentsIn(scene)));
    expect(Object.keys(results)).toEqual(["inner", "outer"]);
    await checkAsIfInOrder(outer, inner, await outcomeOf(scene, results));
  });
});

describe("a getter among adopt's devices", () => {
  function adoptWhile(engine, action) {
    const devices = {
      get GPU() {
        action();
        return [1];
      },
    };
    return attempt(() => engine.adopt({ id: "job", resources: { GPU: 1 } }, "used", devices));
  }

  it("may read the worker", () => {
    const { engine } = new Scene();
    const result = adoptWhile(engine, () => engine.worker("used"));
    const job = stateOf(engine).tasks.find(({ task }) => task === "job");
    expect(job?.devices).toEqual(isRefusal(result) ? undefined : { GPU: [1] });
  });

  it("that removes the worker leaves nothing held on it", () => {
    const { engine } = new Scene();
    const result = adoptWhile(engine, () => engine.removeWorker("used"));
    expect(isRefusal(result)).toBe(true);
    expect(stateOf(engine).tasks.map(({ task }) => task)).not.toContain("job");
  });
});

describe("an abort of a waiting acquire", () => {
  async function expectNeverStarts(engine, result) {
    await turn();
    const settled = { ...result };
    engine.addWorker(cpu("roomy", 64));
    await turn();
    expect(stateOf(engine).tasks.map(({ task }) => task)).toEqual(["held"]);
    if (!isRefusal(settled)) expect(settled).toEqual({ answer: ABORT_REASON });
  }

  it("is not hidden by a listener that calls stopImmediatePropagation", async () => {
    const { engine, controller } = new Scene();
    controller.signal.addEventListener("abort", (event) => event.stopImmediatePropagation());
    const result = attempt(() => new AsyncQueue(engine).acquire(cpu("large", 32), { signal: controller.signal }));
    controller.abort(ABORT_REASON);
    await expectNeverStarts(engine, result);
    expect(result).toEqual({ answer: ABORT_REASON });
  });

  it.each([
    ["a look-alike", signalLike],
    ["a proxy", (signal) => new Proxy(signal, {})],
    ["an object with throwIfAborted alone", (signal) => ({ throwIfAborted: () => signal.throwIfAborted() })],
  ])("is heard through %s, unless that is refused", async (_, imitate) => {
    const { engine, controller } = new Scene();
    const signal = imitate(controller.signal);
    const result = attempt(() => new AsyncQueue(engine).acquire(cpu("large", 32), { signal }));
    controller.abort(ABORT_REASON);
    await expectNeverStarts(engine, result);
  });

  it("is not faked by an event on a signal that has not aborted", async () => {
    const { engine, controller } = new Scene();
    const granted = new AsyncQueue(engine).acquire(cpu("large", 32), { signal: controller.signal });
    controller.signal.dispatchEvent(new Event("abort"));
    engine.addWorker(cpu("roomy", 64));
    expect((await granted).worker).toBe("roomy");
  });
});

it.each([
  ["an engine", (engine, wrap) => new Queue(wrap(engine)).pending()],
  ["a prepared task", (engine, wrap) => engine.place(wrap(engine.prepare({ resources: { CPU: 3 } })))],
  ["a snapshot", (engine, wrap) => Engine.restore(wrap(engine.snapshot())).workers()],
  ["a queue's snapshot", (engine, wrap) => Queue.restore(wrap(new Queue(engine).snapshot())).stats()],
  ["a module", (_, wrap) => new Engine({ module: wrap(new WebAssembly.Module(Buffer.from("\0asm\x01\0\0\0"))) })],
])("a proxy of %s is refused, or taken for the real one", (_, call) => {
  const proxied = attempt(() => call(new Scene().engine, (real) => new Proxy(real, {})));
  const plain = attempt(() => call(new Scene().engine, (real) => real));
  expect(isRefusal(proxied) ? plain : proxied).toEqual(plain);
});
