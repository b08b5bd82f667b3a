/** Each policy's name, and the export of its file in `assembly/match/policies` that puts it to use. */
export const POLICY_EXPORTS = {
  "best-fit": "useBestFit",
  "first-fit": "useFirstFit",
  "least-loaded": "useLeastLoaded",
  "cost-fit": "useCostFit",
  "min-fragmentation": "useMinFragmentation",
} as const;

export type Policy = keyof typeof POLICY_EXPORTS;

/** The names of the policies. */
export const POLICIES: readonly Policy[] = Object.freeze(Object.keys(POLICY_EXPORTS) as Policy[]);
