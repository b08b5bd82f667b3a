// Times contenders side by side. They take turns in short rounds, so that a noisy machine slows them alike.

import { Bench } from "tinybench";
import type { Contender } from "./churn.js";
import { costOf, type Figure, type Picks } from "./figure.js";
import { awaitTurn } from "./turns.js";

const WARM_UP_ROUNDS = 5;
const ROUNDS = 21;
const ROUND_MILLISECONDS = 40;
/** One sample is enough decisions to take about this long, so that reading the clock does not count. */
const SAMPLE_MILLISECONDS = 0.5;
/** A contender too slow to make this many decisions while it is timed makes the rest afterwards. */
const FEWEST_PICKS = 200;

/** Does what is being timed, so many times over. */
export type Action = (repeats: number) => void;

/** Undefined stands for what cannot run here, such as a call that an earlier commit lacks. */
type Entrant = Action | Contender | undefined;
type FigureForEach<List extends readonly unknown[]> = { -readonly [Index in keyof List]: Figure };

/** Returns a function that times one round, in microseconds for one repeat. Each round sizes the next one's samples. */
function timer(action: Action): () => number {
  let repeats = 1;
  return () => {
    const bench = new Bench({ time: ROUND_MILLISECONDS, iterations: 1, warmup: false, throws: true });
    const result = bench.add("round", () => action(repeats), { async: false }).runSync()[0]?.result;
    if (result?.state !== "completed") throw new Error(`a benchmark ended as ${result?.state}`);
    const milliseconds = result.latency.mean / repeats;
    repeats = Math.ceil(SAMPLE_MILLISECONDS / milliseconds);
    return milliseconds * 1000;
  };
}

/** Microseconds for one repeat of each entrant. A contender's figure carries its picks. */
export function timeInTurns<const Entrants extends readonly Entrant[]>(entrants: Entrants): FigureForEach<Entrants> {
  const lanes = entrants.map((entrant) => ({
    contender: typeof entrant === "object" ? entrant : undefined,
    timeRound: entrant && timer(typeof entrant === "object" ? entrant.advance : entrant),
    samples: [] as number[],
  }));
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    for (const { timeRound, samples } of lanes) {
      awaitTurn();
      if (timeRound) samples.push(timeRound());
    }
  }
  awaitTurn();
  const figures = lanes.map(({ contender, samples }) => ({
    ...costOf(samples.slice(WARM_UP_ROUNDS)),
    picks: contender && picksOf(contender, FEWEST_PICKS),
  }));
  return figures as FigureForEach<Entrants>;
}

function picksOf(contender: Contender, least: number): Picks {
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

export function quickest(figures: readonly Figure[]): Figure {
  return figures.toSorted((a, b) => (a.value ?? Infinity) - (b.value ?? Infinity))[0] ?? costOf([]);
}

/**
 * Microseconds a decision for the quickest contender of each team. A team may be empty.
 * Throws if any picks another worker than the first does.
 */
export function race<const Teams extends readonly (readonly Contender[])[]>(teams: Teams): FigureForEach<Teams> {
  // An empty team still takes a turn, as the other commit may field it.
  const entrants = teams.flatMap((team): readonly Entrant[] => (team.length > 0 ? team : [undefined]));
  const figures = timeInTurns(entrants);
  const contenders = teams.flat();
  if (contenders.length > 1) checkPicks(contenders);
  const figureOf = (contender: Contender): Figure => figures[entrants.indexOf(contender)] as Figure;
  return teams.map((team) => quickest(team.map(figureOf))) as FigureForEach<Teams>;
}

export function millisecondsFor(action: () => void): number {
  const start = performance.now();
  action();
  return performance.now() - start;
}
