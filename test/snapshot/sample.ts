import { Engine } from "taskfit";

/** An engine with one of everything that a snapshot holds. saved/version-1.bin is a snapshot of it. */
export function sampleEngine() {
  const engine = new Engine({ policy: "min-fragmentation", decimals: { disk: 0 } });
  engine.addWorker({ id: "gone", resources: { CPU: 1 } });
  engine.addWorker({
    id: "gpu",
    resources: { CPU: 8, GPU: { devices: 2, size: "16Gi" }, disk: "500Ti" },
    labels: { zone: "a", cores: 8, "\ud800": "" },
    taints: ["costly"],
  });
  engine.addWorker({
    id: "cpu",
    resources: { CPU: 4, licences: Infinity, none: 0 },
    labels: { zone: "b" },
    maxTasks: 9,
  });
  engine.addWorker({ id: "old", resources: { CPU: 2 }, draining: true });
  engine.place({ resources: { CPU: 1 }, worker: "gone" });
  engine.removeWorker("gone");
  const tolerations = ["costly"];
  engine.adopt(
    { id: "train", resources: { CPU: 1.5, GPU: "10Gi", disk: "400Ti" }, tenant: "ml", priority: -2.5 },
    "gpu",
    { GPU: [1] },
  );
  engine.place({ id: "web", resources: { CPU: 0.1, licences: 3 }, spread: { group: "web" } });
  engine.placeGroup(
    ["g1", "g2"].map((id) => ({ id, resources: { CPU: 1, GPU: "1Gi" }, selector: { zone: "a" }, tolerations })),
    "strict-pack",
  );
  engine.adopt({ resources: { CPU: 3, owed: 1 } }, "old");
  return engine;
}

/** The same, with what format 2 adds. saved/version-2.bin is a snapshot of it. */
export function sampleWithMovableTask() {
  const engine = sampleEngine();
  engine.addWorker({ id: "mixed", resources: { VRAM: { devices: 3, sizes: [16, 0, 80] } }, labels: { rack: "r1" } });
  engine.addWorker({ id: "other-rack", resources: { VRAM: { devices: 2, size: 80 } }, labels: { rack: "r2" } });
  engine.addWorker({ id: "same-rack", resources: { VRAM: { devices: 2, size: 80 } }, labels: { rack: "r1" } });
  engine.place({ id: "movable", resources: { VRAM: { devices: 2 } }, selector: { rack: "r1" }, movable: true });
  return engine;
}
