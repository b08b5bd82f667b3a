export const LATE = Symbol("late");

/** What the promise gives, unless that takes more than so many milliseconds. */
export async function within<T>(milliseconds: number, promise: Promise<T>): Promise<T | typeof LATE> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<typeof LATE>((resolve) => {
    timer = setTimeout(resolve, milliseconds, LATE);
  });
  try {
    return await Promise.race([promise, deadline]);
  } finally {
    clearTimeout(timer);
  }
}

/** A sleep that can be cut short. It has one sleeper at a time. */
export class Nap {
  #wake: (() => void) | undefined;

  async take(milliseconds: number): Promise<void> {
    await within(milliseconds, new Promise<void>((resolve) => (this.#wake = resolve)));
  }

  end(): void {
    this.#wake?.();
  }
}
