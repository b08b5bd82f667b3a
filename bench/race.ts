// Times contenders side by side. They take turns in short rounds, so that a noisy machine slows them alike.

import { Bench } from "tinybench";
import type { Churn, Contender } from "./churn.js";

const ROUNDS = 7;
const ROUND_MILLISECONDS = 120;
/** One sample is enough decisions to take about this long, so that reading the clock does not count. */
const SAMPLE_MILLISECONDS = 0.5;
/** Every contender's first picks are compared. */
const PICKS_KEPT = 100_000;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** Each action is called with a number of repeats. Returns the median microseconds for one repeat of each. */
export function timeInTurns(actions: readonly ((repeats: number) => void)[]): number[] {
  const repeats = actions.map(() => 1);
  const rounds = actions.map((): number[] => []);
  // Round 0 warms up, and finds how many repeats make a sample.
  for (let round = 0; round <= ROUNDS; round++) {
    const bench = new Bench({ time: ROUND_MILLISECONDS, iterations: 8, warmup: false, throws: true });
    for (const [index, action] of actions.entries())
      bench.add(String(index), () => action(repeats[index] as number), { async: false });
    for (const [index, { result }] of bench.runSync().entries()) {
      if (result.state !== "completed") throw new Error(`a benchmark ended as ${result.state}`);
      const milliseconds = result.latency.mean / (repeats[index] as number);
      if (round > 0) rounds[index]?.push(milliseconds * 1000);
      repeats[index] = Math.ceil(SAMPLE_MILLISECONDS / milliseconds);
    }
  }
  return rounds.map(median);
}

function follower(
  { seats, arrivals }: Churn,
  { decide }: Contender,
  picks: (string | null)[],
): (decisions: number) => void {
  let step = 0;
  return (decisions) => {
    for (const end = step + decisions; step < end; step++) {
      const at = step % seats.length;
      const pick = decide(seats[at] as number, arrivals[at] as number);
      if (step < PICKS_KEPT) picks.push(pick);
    }
  };
}

/** Microseconds a decision for each contender. Throws if any picks another worker than the first does. */
export function race(churn: Churn, contenders: readonly Contender[]): number[] {
  const picks = contenders.map((): (string | null)[] => []);
  const times = timeInTurns(contenders.map((contender, index) => follower(churn, contender, picks[index] ?? [])));
  const [expected = []] = picks;
  for (const [index, made] of picks.entries()) {
    const step = made.findIndex((pick, at) => at < expected.length && pick !== expected[at]);
    if (step >= 0)
      throw new Error(`${contenders[index]?.name} picked ${made[step]}, not ${expected[step]}, at decision ${step}`);
  }
  return times;
}
