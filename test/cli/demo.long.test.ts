import { POLICIES } from "taskfit";
import { expect, it } from "vitest";
import { ROOT, taskfit } from "../support/programs.js";

/** Each row without its last figure, which is a speed. */
function demoRows() {
  const { status, stdout, stderr } = taskfit(ROOT, "demo");
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(/10,000 .*workers/);
  expect(stdout).toMatch(/policy +placed +CPU +memory +GPU +decisions\/s/);
  const rows = stdout.matchAll(/^(\S+) +([\d,]+) +([\d.]+)% +([\d.]+)% +([\d.]+)% +[1-9][\d,]*$/gm);
  return Array.from(rows, ([, policy, ...figures]) => [
    policy,
    ...figures.map((text) => Number(text.replace(",", ""))),
  ]);
}

it("taskfit demo fills the same cluster under each policy, every time", () => {
  const rows = demoRows();
  expect(rows.map(([policy]) => policy)).toEqual(POLICIES);
  for (const [, placed, ...shares] of rows) {
    expect(placed).toBeGreaterThan(10_000);
    expect(Math.max(...shares)).toBeGreaterThan(85);
    expect(Math.max(...shares)).toBeLessThanOrEqual(100);
  }
  expect(demoRows()).toEqual(rows);
});
