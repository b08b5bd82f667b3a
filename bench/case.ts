import type { Churn, Contender } from "./churn.js";
import type { Figure } from "./figure.js";
import type { Trace } from "./workloads.js";

/** What the command line chose. It travels as JSON. */
export interface Choices {
  /** Without it, the cluster workload is a generated look-alike. */
  trace?: Trace;
  /** A folder of job logs. Without it, a generated look-alike stands in. */
  logs?: string;
  /** The cases that name their rows run only these. */
  rows?: string[];
  maxWorkers?: number;
  hasRivals: boolean;
}

/** What a case may use beside the library. */
export interface Setting extends Choices {
  /** Absent in a browser. It gives none where there is no C++ compiler. */
  nativeScans?: (churn: Churn) => { f64: Contender; i16: Contender } | undefined;
}

/**
 * Cells by their headings. Those before the first `Figure` name the row. Only a `Figure` is compared between commits,
 * so a rival's time is a plain number. Null is what could not be measured here.
 */
export type Row = Record<string, string | number | Figure | null>;

export type Case = (setting: Setting) => Row[] | Promise<Row[]>;

export function poolSize({ maxWorkers = Infinity }: Choices, wanted: number): number {
  return Math.min(wanted, maxWorkers);
}

export function poolSizes(choices: Choices, wanted: readonly number[]): number[] {
  return [...new Set(wanted.map((size) => poolSize(choices, size)))];
}

/** Those that `--row` names, or without it all. */
export function chosenRows<Named extends { name: string }>({ rows }: Choices, all: readonly Named[]): Named[] {
  const chosen = all.filter(({ name }) => rows?.includes(name) ?? true);
  if (chosen.length > 0) return chosen;
  throw new Error(`--row names no row of this case. Its rows are: ${all.map(({ name }) => `"${name}"`).join(", ")}.`);
}
