// Tuned JavaScript scans over Float64Arrays, generated for the workload and the policy.

import type { Churn, Contender } from "../churn.js";
import { Columns, WHOLE } from "./columns.js";
import { compile } from "./compile.js";

/** Which way of combining the tests is quickest depends on the workload, so all of them race. */
const STYLES: Record<string, (fits: string[], wins: string[]) => string> = {
  "score first": (fits, wins) => [...wins, ...fits].join(" && "),
  "fit first": (fits, wins) => [...fits.toReversed(), ...wins].join(" && "),
  branchless: (fits, wins) => [...wins, ...fits].map((test) => `(${test})`).join(" & "),
};

/** Less than any real difference between costs, and more than their rounding errors. */
const TIE = 1e-9;

/** What to do with a worker that fits, and that its kept score does not rule out. */
function onFit({ policy, names }: Columns): string {
  if (policy === "first-fit") return "return i;";
  if (policy !== "cost-fit") return "best = i; bestScore = scores[i];";
  const costs = names.map((_, r) => `(want${r} > 0 ? ${WHOLE} / Math.floor(free${r}[i] / want${r}) : 0)`);
  return `const cost = scores[i] + ${costs.join(" + ")};
    if (cost < bestScore - ${TIE}) { best = i; bestScore = cost; }`;
}

export function typedScans(churn: Churn): Contender[] {
  const ids = churn.workload.workers.map((worker) => worker.id);
  return Object.entries(STYLES).map(([name, style]) => {
    const columns = new Columns(churn);
    const fits = columns.names.map((_, r) => `reach${r}[i] >= want${r}`);
    const wins = churn.policy === "first-fit" ? [] : ["scores[i] < bestScore"];
    const scan = compile<void, number>(
      columns,
      { scores: columns.scores },
      `let best = -1;
      let bestScore = Infinity;
      for (let i = 0; i < ${ids.length}; i++) {
        if (${style(fits, wins)}) { ${onFit(columns)} }
      }
      return best;`,
    );
    return churn.follower(`Float64Array scan, ${name}`, (seat, task) => {
      columns.unseat(seat);
      const worker = scan(task);
      if (worker < 0) return null;
      columns.seat(seat, worker, task);
      return ids[worker] as string;
    });
  });
}
