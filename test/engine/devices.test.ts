import { describe, expect, it } from "vitest";
import { copies, oneWorker } from "./helpers.js";

/** The devices that each request gets in turn, or null. */
function devicesFor(has, ...requests) {
  const placed = oneWorker({ GPU: has }).placeAll(requests.map((GPU) => ({ resources: { GPU } })));
  return placed.map((placement) => (placement ? placement.devices.GPU : null));
}

describe("a quantity", () => {
  it("comes from the fullest device with room", () => {
    expect(devicesFor({ devices: 3 }, 0.6, 0.7, 0.3, 0.3, 0.3)).toEqual([[0], [1], [1], [0], [2]]);
  });

  it("takes the lowest number on a tie", () => {
    expect(devicesFor({ devices: 3 }, 0.6, 0.6, 0.6, 0.4, 0.4)).toEqual([[0], [1], [2], [0], [1]]);
  });

  it("above 1 takes that many untouched devices", () => {
    expect(devicesFor({ devices: 4 }, 0.00001, 4, 2, 2, 1)).toEqual([[0], null, [1, 2], null, [3]]);
  });

  it("of 1.5 never fits devices of size 1", () => {
    expect(devicesFor({ devices: 8 }, 1.5, 2.00001)).toEqual([null, null]);
  });

  it("that is whole but for floating-point error counts as whole", () => {
    expect(devicesFor({ devices: 4 }, 0.1 * 3 * 10)).toEqual([[0, 1, 2]]);
  });

  it("never spans devices of another size", () => {
    expect(devicesFor({ devices: 4, size: 2 }, 4, 3, 1.5, 2)).toEqual([null, null, [0], [1]]);
    expect(devicesFor({ devices: 4, size: 0.5 }, 1, 0.5)).toEqual([null, [0]]);
  });
});

describe("a count of devices", () => {
  const cards = { devices: 3, size: "80Gi" };

  it("takes untouched devices of any size, whole", () => {
    expect(devicesFor(cards, 1, { devices: 3 }, { devices: 2 }, "80Gi")).toEqual([[0], null, [1, 2], null]);
  });

  it("with a size takes that much of each, fullest first, listed in rising order", () => {
    const pair = { devices: 2, size: "30Gi" };
    // 35, 30 and 80 are free for the first pair, and 5, 0 and 80 for the second.
    expect(devicesFor(cards, "45Gi", "50Gi", pair, pair)).toEqual([[0], [1], [0, 1], null]);
    expect(devicesFor(cards, "60Gi", "50Gi", pair)).toEqual([[0], [1], [1, 2]]);
  });

  it("needs separate devices, however much room one has", () => {
    expect(devicesFor({ devices: 1, size: 80 }, { devices: 2, size: 1 })).toEqual([null]);
  });

  it("does not fit with a size above the device's", () => {
    expect(devicesFor({ devices: 8 }, { devices: 1, size: 2 })).toEqual([null]);
  });

  it.each([8, Infinity])("never fits a plain resource of %s", (has) => {
    expect(devicesFor(has, { devices: 1 }, { devices: 2, size: 0.5 })).toEqual([null, null]);
  });
});

describe("a worker's devices", () => {
  it("are reported one by one, and summed", () => {
    const engine = oneWorker({ CPU: 4, GPU: { devices: 3, size: 16 } });
    engine.place({ resources: { CPU: 1, GPU: { devices: 2, size: 6 } } });
    const { capacity, free, devices } = engine.worker("w");
    expect(capacity).toEqual({ CPU: 4, GPU: 48 });
    expect(free).toEqual({ CPU: 3, GPU: 36 });
    expect(devices).toEqual({ GPU: [10, 10, 16] });
  });

  it("are untouched again once their last share is released", () => {
    const engine = oneWorker({ GPU: { devices: 1 } });
    const [first, second] = engine.placeAll(copies(2, { resources: { GPU: 1 / 3 } }));
    engine.release(first.lease);
    expect(engine.place({ resources: { GPU: { devices: 1 } } })).toBeNull();
    engine.release(second.lease);
    expect(engine.place({ resources: { GPU: { devices: 1 } } }).devices).toEqual({ GPU: [0] });
  });

  it("may number 64", () => {
    const numbers = [...Array(64).keys()];
    expect(devicesFor({ devices: 64 }, 64)).toEqual([numbers]);
    expect(devicesFor({ devices: 64 }, ...copies(65, 1))).toEqual([...numbers.map((device) => [device]), null]);
  });

  it("are chosen apart for each resource, and all or none are taken", () => {
    const engine = oneWorker({ CPU: 4, GPU: { devices: 2 }, NIC: { devices: 2, size: 100 } });
    const place = (resources) => engine.place({ resources })?.devices;
    expect(place({ CPU: 1, GPU: 1, NIC: 40 })).toEqual({ GPU: [0], NIC: [0] });
    expect(place({ GPU: 1, NIC: 101 })).toBeUndefined();
    expect(place({ GPU: 1, NIC: 60 })).toEqual({ GPU: [1], NIC: [0] });
  });
});
