// Times contenders side by side. They take turns in short rounds, so that a noisy machine slows them alike.

import { Bench } from "tinybench";
import type { Contender } from "./churn.js";
import { costOf, type Figure, type Picks } from "./figure.js";
import { awaitTurn, endTurns } from "./turns.js";

const WARM_UP_ROUNDS = 4;
const ROUNDS = 15;
const ROUND_MILLISECONDS = 30;
/** One sample is enough decisions to take about this long, so that reading the clock does not count. */
const SAMPLE_MILLISECONDS = 0.5;
/** A contender too slow to make this many decisions while it is timed makes the rest afterwards. */
const FEWEST_PICKS = 200;

/** Does what is being timed, so many times over. */
export type Action = (repeats: number) => void;

type Entrant = Action | Contender;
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

class Lane {
  readonly #contender: Contender | undefined;
  readonly #timeRound: () => number;
  readonly #samples: number[] = [];

  constructor(entrant: Entrant) {
    this.#contender = typeof entrant === "object" ? entrant : undefined;
    this.#timeRound = timer(typeof entrant === "object" ? entrant.advance : entrant);
  }

  runRound(): void {
    this.#samples.push(this.#timeRound());
  }

  figure(): Figure {
    const picks = this.#contender && picksOf(this.#contender, FEWEST_PICKS);
    return { ...costOf(this.#samples.slice(WARM_UP_ROUNDS)), picks };
  }
}

/**
 * Microseconds for one repeat of the quickest entrant of each team. A contender's figure carries its picks.
 * An empty team still takes its turn, as the other commit may field it.
 */
export function timeTeams<const Teams extends readonly (readonly Entrant[])[]>(teams: Teams): FigureForEach<Teams> {
  const lanesByTeam = teams.map((team) => team.map((entrant) => new Lane(entrant)));
  // Or the garbage of the set-up would be collected during the rounds.
  globalThis.gc?.();
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    for (const lanes of lanesByTeam) {
      awaitTurn();
      for (const lane of lanes) lane.runRound();
    }
  }
  endTurns();
  return lanesByTeam.map((lanes) => quickest(lanes.map((lane) => lane.figure()))) as FigureForEach<Teams>;
}

/** The same for each entrant. Undefined stands for what cannot run here, such as a call that an earlier commit lacks. */
export function timeInTurns<const Entrants extends readonly (Entrant | undefined)[]>(
  entrants: Entrants,
): FigureForEach<Entrants> {
  return timeTeams(entrants.map((entrant) => (entrant ? [entrant] : []))) as FigureForEach<Entrants>;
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

function quickest(figures: readonly Figure[]): Figure {
  return figures.toSorted((a, b) => (a.value ?? Infinity) - (b.value ?? Infinity))[0] ?? costOf([]);
}

/**
 * Microseconds a decision for the quickest contender of each team. A team may be empty.
 * Throws if any picks another worker than the first does.
 */
export function race<const Teams extends readonly (readonly Contender[])[]>(teams: Teams): FigureForEach<Teams> {
  const figures = timeTeams(teams);
  const contenders = teams.flat();
  if (contenders.length > 1) checkPicks(contenders);
  return figures;
}

export function millisecondsFor(action: () => void): number {
  const start = performance.now();
  action();
  return performance.now() - start;
}
