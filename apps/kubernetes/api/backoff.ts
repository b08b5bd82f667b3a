import { setTimeout } from "node:timers/promises";

const FIRST_MS = 250;
const LONGEST_MS = 8000;

/** How long to wait after this many failures in a row. It is jittered, so that what failed together retries apart. */
export function backoffMs(failures: number): number {
  return Math.min(FIRST_MS * 2 ** (failures - 1), LONGEST_MS) * (0.75 + Math.random() / 4);
}

/** Ends early, without an error, if the signal aborts. */
export async function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal }).catch(() => {});
}
