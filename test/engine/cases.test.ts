// Faults that users of other schedulers reported, each with the report that it comes from.

import { POLICIES, parseQuantity } from "taskfit";
import { describe, expect, it } from "vitest";
import { hasFormula } from "../model/scores.js";
import { copies, countPlaced, oneWorker, poolOf, takers } from "./helpers.js";

describe.each(POLICIES)("under %s", (policy) => {
  const worker = (resources) => oneWorker(resources, { policy });
  const pool = (...workers) => poolOf(workers, { policy });

  describe("amounts and accounting", () => {
    it("1Gi does not fit in 1G (dremio/dremio-cloud-tools#36)", () => {
      expect(worker({ memory: "1G" }).place({ resources: { memory: "1Gi" } })).toBeNull();
      expect(worker({ memory: "1Gi" }).place({ resources: { memory: "1G" } })).not.toBeNull();
    });

    it.each([
      ["1.2Gi", "1288490188800m"],
      ["1288490188800m", "1.2Gi"],
    ])("%s is exactly filled by %s (open-policy-agent/gatekeeper#564)", (has, asks) => {
      const engine = worker({ memory: has });
      expect(engine.place({ resources: { memory: asks } })).not.toBeNull();
      expect(engine.worker("w").free.memory).toBe(0);
    });

    it("256m is a quarter of a byte, never mega (kubernetes/website#30499)", () => {
      expect(parseQuantity("256m")).toBe(0.256);
      expect(worker({ memory: "256m" }).place({ resources: { memory: 1 } })).toBeNull();
    });

    it("1 MB more than is free does not fit, and exactly that does (volcano-sh/volcano#1068)", () => {
      const engine = worker({ memory: "8000MB" });
      engine.place({ resources: { memory: "3000MB" } });
      expect(engine.place({ resources: { memory: "5001MB" } })).toBeNull();
      expect(engine.place({ resources: { memory: "5000MB" } })).not.toBeNull();
    });

    it.each([1, { devices: 1 }])("GPU: %j takes one of four tasks (dask/distributed#9108)", (GPU) => {
      expect(countPlaced(worker({ GPU }), 4, { resources: { GPU: 1 } })).toBe(1);
    });

    it("a second release frees nothing (apache/yunikorn-core#185)", () => {
      const engine = worker({ CPU: 4 });
      const [a, b] = engine.placeAll(copies(2, { resources: { CPU: 2 } }));
      expect([engine.release(a.lease), engine.release(a.lease)]).toEqual([true, false]);
      expect(engine.worker("w").free.CPU).toBe(2);
      expect(engine.placements()).toEqual([b]);
    });

    it("a task that grew is counted at its new size (kubernetes/kubernetes#129532)", () => {
      const engine = worker({ CPU: 4 });
      engine.place({ id: "A", resources: { CPU: 2 } });
      expect(engine.resize("A", { CPU: 3 })).not.toBeNull();
      expect(engine.place({ id: "B", resources: { CPU: 2 } })).toBeNull();
    });

    it("a licence count may rise and fall under its tasks (ray-project/ray#25850, dask/distributed#6575)", () => {
      const engine = worker({ licence: 1 });
      const start = (id) => engine.place({ id, resources: { licence: 1 } });
      start("first");
      expect(start("waiter")).toBeNull();
      engine.updateWorker("w", { resources: { licence: 2 } });
      expect(start("waiter")).not.toBeNull();
      engine.updateWorker("w", { resources: { licence: 1 } });
      expect(engine.placements().map(({ task }) => task)).toEqual(["first", "waiter"]);
      expect(start("next")).toBeNull();
      engine.release("first");
      expect(start("next")).toBeNull();
      engine.release("waiter");
      expect(start("next")).not.toBeNull();
    });

    it("3 CPUs take two tasks of 1.5 (ray-project/ray#37241)", () => {
      expect(countPlaced(worker({ CPU: 3 }), 3, { resources: { CPU: 1.5 } })).toBe(2);
    });
  });

  describe("devices and labels", () => {
    it("what is left on separate devices does not add up (ray-project/ray#20933)", () => {
      const resources = { GPU: { devices: 2 } };
      const engine = pool({ id: "a", resources }, { id: "b", resources });
      expect(countPlaced(engine, 5, { resources: { GPU: 0.6 } })).toBe(4);
      expect(engine.workers().flatMap(({ devices }) => devices.GPU)).toEqual([0.4, 0.4, 0.4, 0.4]);
    });

    it("a batch of sixteen halves goes two to a card (kai-scheduler/KAI-Scheduler#2153)", () => {
      const placed = worker({ GPU: { devices: 8 } }).placeAll(copies(16, { resources: { GPU: 0.5 } }));
      const cards = placed.flatMap(({ devices }) => devices.GPU);
      // A policy without a formula may fill them in any order.
      expect(hasFormula(policy) ? cards : cards.sort()).toEqual([0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7]);
    });

    it("a label is shared by every task that needs it (ray-project/ray#695)", () => {
      const resources = { CPU: 4 };
      const engine = pool({ id: "bare", resources }, { id: "data", resources, labels: { datasets: true } });
      const placed = engine.placeAll(copies(5, { resources: { CPU: 1 }, selector: { datasets: true } }));
      expect(placed.map((placement) => placement?.worker)).toEqual(["data", "data", "data", "data", undefined]);
    });

    it("a resource counts, and a label does not (finos/opengris-scaler#233)", () => {
      expect(countPlaced(worker({ gpu: 4 }), 9, { resources: { gpu: 1 } })).toBe(4);
      const labelled = pool({ id: "w", labels: { gpu: 4 } });
      expect(countPlaced(labelled, 9, { selector: { gpu: 4 } })).toBe(9);
      expect(labelled.place({ resources: { gpu: 1 } })).toBeNull();
    });

    it("a worker with no tier is not spot (aws/karpenter-provider-aws#1084)", () => {
      const engine = pool({ id: "spot", labels: { tier: "spot" } }, { id: "bare" });
      expect(takers(engine, { selector: { tier: { not: "spot" } } })).toEqual(["bare"]);
    });

    it("8 is not greater than 10 (hashicorp/nomad#4729)", () => {
      const engine = pool({ id: "eight", labels: { cores: "8" } }, { id: "hundred", labels: { cores: "100" } });
      expect(takers(engine, { selector: { cores: { gt: 10 } } })).toEqual(["hundred"]);
    });

    it("a privileged runner takes only jobs that opt in (gitlab-org/gitlab#17873)", () => {
      const engine = pool({ id: "privileged", taints: ["privileged"] }, { id: "ordinary" });
      expect(takers(engine, {})).toEqual(["ordinary"]);
      expect(takers(engine, { tolerations: ["privileged"] })).toEqual(["ordinary", "privileged"]);
    });

    it("a job can ask for ubuntu but not minimal (gitlab-org/gitlab#16103)", () => {
      const engine = pool(
        { id: "minimal", labels: { ubuntu: true, minimal: true } },
        { id: "full", labels: { ubuntu: true } },
        { id: "alpine", labels: { alpine: true } },
      );
      expect(takers(engine, { selector: { ubuntu: true, minimal: { exists: false } } })).toEqual(["full"]);
    });
  });
});
