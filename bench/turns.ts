// When two commits are compared, each runs the same case in a process of its own, and only one runs at a time.
// They change over before every timed round, so that a noisy machine slows them alike.

let handOver = (): void => {};

export function shareTurnsBy(waitForOther: () => void): void {
  handOver = waitForOther;
}

/** Each commit must call this equally often, or their rounds drift apart. */
export function awaitTurn(): void {
  handOver();
}

/** What `measure` gives in each of so many rounds. */
export function inRounds<T>(rounds: number, measure: () => T): T[] {
  const results = Array.from({ length: rounds }, () => {
    awaitTurn();
    return measure();
  });
  // The other commit's last round comes before whatever is set up next.
  awaitTurn();
  return results;
}
