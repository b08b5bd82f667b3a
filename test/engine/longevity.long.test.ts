import { Engine } from "taskfit";
import { expect, it } from "vitest";

it("runs 30,000 short-lived engines in one loop, which is more than can exist at once", () => {
  let placed = 0;
  for (let i = 0; i < 30_000; i++) {
    const engine = new Engine();
    engine.addWorker({ id: "w", resources: { CPU: 1 } });
    placed += engine.place({ resources: { CPU: 1 } }).lease;
  }
  expect(placed).toBe(30_000);
});
