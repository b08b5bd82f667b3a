/** For a step slow enough that a shared call site does not show in its time. */
export function repeating(step: () => unknown): (repeats: number) => void {
  return (repeats) => {
    for (let i = 0; i < repeats; i++) step();
  };
}
