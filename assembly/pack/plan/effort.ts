// The searches count their work instead of reading a clock, so a plan is the same on every machine.

/** One unit is about one comparison of a task with a worker's room. */
export let work: i64 = 0;

export function spend(units: i32): void {
  work += units;
}
