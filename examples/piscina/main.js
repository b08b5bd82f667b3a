// Renders scenes in threads, and never uses more threads, memory or GPUs than the budget has.

import { BudgetPool } from "./budget-pool.js";

const pool = new BudgetPool({
  filename: new URL("worker.js", import.meta.url).href,
  budget: { threads: 4, memory: "16Gi", GPU: { devices: 2 } },
});

function render(scene, needs) {
  return pool.run({ scene }, { needs }).catch((error) => error.message);
}

const results = [
  render("forest", { memory: "6Gi", GPU: 1 }),
  render("harbour", { memory: "6Gi", GPU: 0.5 }),
  render("city", { memory: "12Gi", GPU: 2 }), // Waits for both cards.
  render("title", { memory: "1Gi" }), // Passes it.
  render("galaxy", { memory: "64Gi" }),
];
await pool.close();

for (const result of results) console.log(await result);
// => forest rendered on GPU 0
// => harbour rendered on GPU 1
// => city rendered on GPU 0 and 1
// => title rendered on the CPU
// => The task can never fit: 0 of 1 worker fit now: 1 has under 64Gi memory in all
