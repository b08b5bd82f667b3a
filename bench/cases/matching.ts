// One release and one placement, beside rivals that make the same picks.

import type { Policy } from "taskfit";
import { Batches } from "../batches.js";
import { poolSize, poolSizes, type Row, type Setting } from "../case.js";
import { Churn, type Contender, PICKS_KEPT } from "../churn.js";
import { dividedBy, type Figure, ratioOf } from "../figure.js";
import { checkPicks, race, timeInTurns, timeTeams } from "../race.js";
import { objectLoop } from "../rivals/object-loop.js";
import { typedScans } from "../rivals/typed-scan.js";
import { clusterWorkload, distinctWorkload, type Workload } from "../workloads.js";

const PLAIN = "taskfit µs";
/** Short enough that the slowest rival's picks are compared with both forms of task. */
const DECISIONS_IN_A_ROW = 50;

type Rivals = [objects: Contender[], scans: Contender[], f64: Contender[], i16: Contender[]];

function rivalsOf(churn: Churn, { hasRivals, nativeScans }: Setting): Rivals {
  if (!hasRivals) return [[], [], [], []];
  const native = nativeScans?.(churn);
  return [[objectLoop(churn)], typedScans(churn), native ? [native.f64] : [], native ? [native.i16] : []];
}

/** Batches take the pool off the script that the rivals follow, so the picks to compare are made first. */
function makeKeptPicks(contenders: readonly Contender[]): void {
  for (let made = 0; made < PICKS_KEPT; made += DECISIONS_IN_A_ROW * contenders.length) {
    for (const contender of contenders) contender.advance(DECISIONS_IN_A_ROW);
  }
}

/** A large pool takes far longer to fill than to time, so every way of calling the engine works on the same one. */
function bestFitRow(workload: Workload, setting: Setting): Row {
  const churn = new Churn(workload, "best-fit");
  const rivals = rivalsOf(churn, setting);
  const singles = [churn.contender(), churn.preparedContender()] as const;
  makeKeptPicks(singles);
  const batches = new Batches(churn);
  const [taskfit, prepared, placeAll, shapes, amounts, objects, scan, f64, i16] = timeTeams([
    [singles[0]],
    [singles[1]],
    [batches.ofObjects()],
    [batches.ofShapes()],
    [batches.ofAmounts()],
    ...rivals,
  ]);
  if (setting.hasRivals) checkPicks([singles[0], ...rivals.flat()]);
  const forOneRow = (batch: Figure): Figure => ({ ...dividedBy(batch, batches.size), versus: PLAIN });
  return {
    workload: workload.name,
    workers: workload.workers.length,
    [PLAIN]: taskfit,
    "prepared µs": { ...prepared, versus: PLAIN },
    "placeAll µs": forOneRow(placeAll),
    "bulk µs": forOneRow(shapes),
    "bulk amounts µs": forOneRow(amounts),
    "objects µs": objects.value,
    "JS scan µs": scan.value,
    "C++ f64 µs": f64.value,
    "C++ i16 µs": i16.value,
    "x JS scan": ratioOf(scan, taskfit),
    "bulk x f64": ratioOf(f64, forOneRow(shapes)),
    "bulk x i16": ratioOf(i16, forOneRow(shapes)),
    "amounts / bulk": ratioOf(amounts, shapes),
  };
}

export function bestFit(setting: Setting): Row[] {
  const sizes = poolSizes(setting, [16, 1523, 15_230, 152_300, 1_000_000]);
  return sizes.map((size) => bestFitRow(clusterWorkload(size, setting.trace), setting));
}

const OTHER_EXACT_POLICIES = ["first-fit", "least-loaded", "cost-fit"] as const;

function policyRow(policy: Policy, workload: Workload, { hasRivals }: Setting): Row {
  const churn = new Churn(workload, policy);
  const [taskfit, scan] = race([[churn.contender()], hasRivals ? typedScans(churn) : []]);
  const pool = { policy, workload: workload.name, workers: workload.workers.length };
  return { ...pool, [PLAIN]: taskfit, "JS scan µs": scan.value, "x JS scan": ratioOf(scan, taskfit) };
}

export function policies(setting: Setting): Row[] {
  const workloads = poolSizes(setting, [1523, 152_300]).map((size) => clusterWorkload(size, setting.trace));
  return OTHER_EXACT_POLICIES.flatMap((policy) => workloads.map((workload) => policyRow(policy, workload, setting)));
}

/** No two workers are alike. */
export function distinct(setting: Setting): Row[] {
  const workers = poolSize(setting, 100_000);
  const workload = distinctWorkload(workers);
  return [
    policyRow("best-fit", workload, setting),
    policyRow("best-fit", { ...distinctWorkload(workers, 8), name: "distinct, 8 resources" }, setting),
    ...OTHER_EXACT_POLICIES.map((policy) => policyRow(policy, workload, setting)),
  ];
}

/** On the trace's GPU nodes, as the packing figures are. Its picks may improve, so they are not compared. */
export function minFragmentation(setting: Setting): Row[] {
  const { trace } = setting;
  const gpuNodes = trace && { ...trace, workers: trace.workers.filter(({ resources }) => resources?.GPU) };
  return poolSizes(setting, [1213, 12_130]).map((workers) => {
    const workload = clusterWorkload(workers, gpuNodes);
    const [taskfit] = timeInTurns([new Churn(workload, "min-fragmentation").contender().advance]);
    return { workload: workload.name, workers, "taskfit µs": taskfit };
  });
}
