import type { Churn, Contender } from "./churn.js";
import type { Trace } from "./workloads.js";

/** What a case may use beside the library. */
export interface Setting {
  /** Without it, the cluster workload is a generated look-alike. */
  trace?: Trace;
  /** Absent in a browser. It gives none where there is no C++ compiler. */
  nativeScans?: (churn: Churn) => { f64: Contender; i16: Contender } | undefined;
}

/** Figures by their headings. Null is one that could not be measured here. */
export type Row = Record<string, string | number | null>;

export type Case = (setting: Setting) => Row[] | Promise<Row[]>;
