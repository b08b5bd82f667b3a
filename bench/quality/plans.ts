// How good `planCapacity`'s advice is: against published optima, and against its own bound on large inputs.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Papa from "papaparse";
import { type Plan, planCapacity, type TaskSpec, type WorkerType } from "taskfit";
import { formatCount } from "../../apps/support/format.js";
import { Random } from "../../apps/support/random.js";
import { cpuSecondsSince, mean } from "./runs.js";

/** Every amount here is a whole number, so that sums are exact. */
interface Problem {
  tasks: { resources: Record<string, number> }[];
  types: (WorkerType & { resources: Record<string, number> })[];
}

interface Result {
  cost: number;
  lowerBound: number;
  seconds: number;
}

const LARGE_TASKS = 100_000;

/** Throws unless the plan holds each task once, overfills no worker, and costs what it says. It uses no taskfit code. */
function audit({ tasks, types }: Problem, plan: Plan): void {
  const seated = new Set<TaskSpec | undefined>();
  let cost = 0;
  for (const worker of plan.workers) {
    const type = types.find(({ id }) => id === worker.type);
    const free = { ...type?.resources };
    cost += type?.cost ?? 1;
    for (const index of worker.tasks) {
      const task = tasks[index];
      if (!task || seated.has(task)) throw new Error(`task ${index} is unknown or listed twice`);
      seated.add(task);
      for (const [name, amount] of Object.entries(task.resources)) free[name] = (free[name] ?? 0) - amount;
    }
    if (Object.values(free).some((amount) => amount < 0)) throw new Error(`a ${worker.type} is overfull`);
  }
  if (seated.size < tasks.length) throw new Error("a task was left out");
  if (cost !== plan.cost || plan.lowerBound > cost) throw new Error("the cost or the bound is wrong");
}

function solve(problem: Problem): Result {
  const start = process.cpuUsage();
  const plan = planCapacity(problem.tasks, problem.types);
  const seconds = cpuSecondsSince(start);
  audit(problem, plan);
  return { cost: plan.cost, lowerBound: plan.lowerBound, seconds };
}

/** The items are shuffled, as some files list them bin by bin. */
function readInstance(path: string): Problem {
  const numbers = readFileSync(path, "utf8").trim().split(/\s+/).map(Number).values();
  const next = (): number => numbers.next().value as number;
  const names = Array.from({ length: next() }, (_, index) => `r${index}`);
  const amounts = (): Record<string, number> => Object.fromEntries(names.map((name) => [name, next()]));
  const types = [{ id: "bin", resources: amounts() }];
  const random = new Random(1);
  const tasks: Problem["tasks"] = [];
  for (let rows = next(); rows > 0; rows--) {
    const resources = amounts();
    for (let copies = next(); copies > 0; copies--) tasks.splice(random.between(0, tasks.length), 0, { resources });
  }
  return { tasks, types };
}

/** Four families of five sizes, with prices that are not quite in proportion, and tasks drawn from so many shapes. */
function cloudProblem(shapeCount: number): Problem {
  const random = new Random(1);
  const families = { compute: [2, 20], general: [4, 20], memory: [8, 20], storage: [4, 120] } as const;
  const types = Object.entries(families).flatMap(([family, [gibPerCore, diskPerCore]]) =>
    [4, 8, 16, 32, 64].map((cores) => ({
      id: `${family}-${cores}`,
      resources: { CPU: cores * 1000, memory: cores * gibPerCore * 1024, disk: cores * diskPerCore },
      cost: Math.round(cores * (34 + 4 * gibPerCore + diskPerCore / 10) * (0.95 + random.next() / 10)),
    })),
  );
  const shapes = Array.from({ length: shapeCount }, () => {
    const CPU = Math.round(100 * 160 ** random.next());
    return { CPU, memory: Math.round(CPU * 12 ** random.next()), disk: random.between(1, 150) };
  });
  const tasks = Array.from({ length: LARGE_TASKS }, (_, index) => ({
    resources: shapes[index] ?? random.pick(shapes),
  }));
  return { tasks, types };
}

function percentOver(ratios: number[]): string {
  return `${((mean(ratios) - 1) * 100).toFixed(2)}%`;
}

function row(name: string, results: (Result & { optimum?: number; published?: number })[]): string[] {
  const overOptimum = (costs: number[]): string =>
    results[0]?.optimum ? percentOver(results.map(({ optimum = 0 }, index) => (costs[index] ?? 0) / optimum)) : "";
  return [
    name,
    formatCount(results.length),
    overOptimum(results.map(({ cost }) => cost)),
    overOptimum(results.map(({ published = 0 }) => published)),
    percentOver(results.map(({ cost, lowerBound }) => cost / lowerBound)),
    `${Math.max(...results.map(({ seconds }) => seconds)).toFixed(2)} s`,
  ];
}

function solveInstances(folder: string): (Result & { family: string; optimum: number; published: number })[] {
  type Known = { file: string; best_known: string; best_published_heuristic: string };
  const text = readFileSync(join(folder, "best-known.csv"), "utf8");
  return Papa.parse<Known>(text, { header: true, skipEmptyLines: true }).data.map((known) => {
    const result = solve(readInstance(join(folder, known.file)));
    const optimum = Number(known.best_known);
    if (result.lowerBound > optimum) throw new Error(`${known.file}: the bound is above the optimum`);
    return { ...result, family: dirname(known.file), optimum, published: Number(known.best_published_heuristic) };
  });
}

/** `dataFolder` holds `vbp/`. The first row has the headings. */
export function planTable(dataFolder: string): string[][] {
  const results = solveInstances(join(dataFolder, "vbp"));
  const families = [...new Set(results.map(({ family }) => family))];
  return [
    ["Input", "Plans", "Over optimum", "Best published heuristic", "Over own bound", "Slowest"],
    ...families.map((name) =>
      row(
        name,
        results.filter(({ family }) => family === name),
      ),
    ),
    row("all instances", results),
    row("100,000 tasks of 30 shapes, 20 types", [solve(cloudProblem(30))]),
    row("100,000 different tasks, 20 types", [solve(cloudProblem(LARGE_TASKS))]),
  ];
}
