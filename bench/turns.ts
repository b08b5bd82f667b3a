// When two commits are compared, each runs the same case in a process of its own. Only one runs while anything is
// timed, and they change over before every round, so that a noisy machine slows them alike. They set up at once.

/** What a process will do next. */
export type Work = "timed" | "untimed";

let handOver = (_: Work): void => {};

export function shareTurnsBy(waitForOther: (next: Work) => void): void {
  handOver = waitForOther;
}

/** Each commit must call this equally often, or their rounds drift apart. */
export function awaitTurn(): void {
  handOver("timed");
}

/** Waits for the other commit's last round. Both then run at once, until their next turn. */
export function endTurns(): void {
  handOver("untimed");
}

/** What `measure` gives in each of so many rounds. */
export function inRounds<T>(rounds: number, measure: () => T): T[] {
  const results = Array.from({ length: rounds }, () => {
    awaitTurn();
    return measure();
  });
  endTurns();
  return results;
}
