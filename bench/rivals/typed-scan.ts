// A tuned JavaScript scan. Its loop is generated for the workload, so that each column is a constant of the
// closure: read from an array or a field, the same loop is two to three times slower.

import type { Churn, Contender } from "../churn.js";
import { Columns } from "./columns.js";

type Scan = (task: number) => number;

/** Which way of combining the tests is quickest depends on the workload, so all of them race. */
const STYLES: Record<string, (fits: string[], wins: string) => string> = {
  "score first": (fits, wins) => [wins, ...fits].join(" && "),
  "fit first": (fits, wins) => [...fits.toReversed(), wins].join(" && "),
  branchless: (fits, wins) => [wins, ...fits].map((test) => `(${test})`).join(" & "),
};

function generateScan(columns: Columns, style: (fits: string[], wins: string) => string): Scan {
  const each = <T>(make: (r: number) => T): T[] => columns.names.map((_, r) => make(r));
  const source = `
    const { scores, requests } = columns;
    const [${each((r) => `reach${r}`)}] = columns.reach;
    return (task) => {
      const ${each((r) => `want${r} = requests[task * ${columns.names.length} + ${r}]`)};
      let best = -1;
      let bestScore = Infinity;
      for (let i = 0; i < ${columns.scores.length}; i++) {
        if (${style(
          each((r) => `reach${r}[i] >= want${r}`),
          "scores[i] < bestScore",
        )}) {
          best = i;
          bestScore = scores[i];
        }
      }
      return best;
    };`;
  return new Function("columns", source)(columns);
}

export function typedScans(churn: Churn): Contender[] {
  const ids = churn.workload.workers.map((worker) => worker.id);
  return Object.entries(STYLES).map(([name, style]) => {
    const columns = new Columns(churn);
    const scan = generateScan(columns, style);
    const decide = (seat: number, task: number): string | null => {
      columns.unseat(seat);
      const worker = scan(task);
      if (worker >= 0) columns.seat(seat, worker, task);
      return ids[worker] ?? null;
    };
    return { name: `Float64Array scan, ${name}`, decide };
  });
}
