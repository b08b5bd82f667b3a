// Times contenders side by side. They take turns in short rounds, so that a noisy machine slows them alike.

import { Bench } from "tinybench";
import type { Contender } from "./churn.js";

const ROUNDS = 7;
const ROUND_MILLISECONDS = 120;
/** One sample is enough decisions to take about this long, so that reading the clock does not count. */
const SAMPLE_MILLISECONDS = 0.5;
/** A contender too slow to make this many decisions while it is timed makes the rest afterwards. */
const FEWEST_PICKS = 200;

/** Does what is being timed, so many times over. */
export type Action = (repeats: number) => void;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** The median microseconds for one repeat of each action. */
export function timeInTurns(actions: readonly Action[]): number[] {
  const repeats = actions.map(() => 1);
  const rounds = actions.map((): number[] => []);
  // Round 0 warms up, and finds how many repeats make a sample.
  for (let round = 0; round <= ROUNDS; round++) {
    const bench = new Bench({ time: ROUND_MILLISECONDS, iterations: 2, warmup: false, throws: true });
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

function picksOf(contender: Contender, least: number): (string | null)[] {
  contender.advance(Math.max(least - contender.picks().length, 0));
  const picks = contender.picks();
  if (picks.length < least) throw new Error(`${contender.name} shows ${picks.length} picks, not ${least}`);
  return picks;
}

/** Throws unless every pick that the others have kept is the first contender's. */
export function checkPicks([first, ...others]: readonly Contender[]): void {
  if (!first || others.length === 0) throw new Error("there are no picks to compare");
  for (const contender of others) {
    const made = picksOf(contender, FEWEST_PICKS);
    const expected = picksOf(first, made.length);
    if (made.every((pick) => pick === null)) throw new Error(`${contender.name} placed nothing`);
    const step = made.findIndex((pick, at) => pick !== expected[at]);
    if (step < 0) continue;
    throw new Error(`${contender.name} picked ${made[step]}, not ${expected[step]}, at decision ${step}`);
  }
}

/**
 * Microseconds a decision for the quickest contender of each team, or undefined for a team of none.
 * Throws if any picks another worker than the first does.
 */
export function race(teams: readonly (readonly Contender[])[]): (number | undefined)[] {
  const contenders = teams.flat();
  const times = timeInTurns(contenders.map((contender) => contender.advance));
  checkPicks(contenders);
  const timeOf = (contender: Contender): number => times[contenders.indexOf(contender)] as number;
  return teams.map((team) => (team.length > 0 ? Math.min(...team.map(timeOf)) : undefined));
}

export function millisecondsFor(action: () => void): number {
  const start = performance.now();
  action();
  return performance.now() - start;
}
