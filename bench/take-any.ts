import type { Random } from "../apps/support/random.js";

/** Takes a random item out of a list that is not empty. The last one fills the gap. */
export function takeAny<T>(items: T[], random: Random): T {
  const index = random.between(0, items.length - 1);
  const item = items[index] as T;
  items[index] = items.at(-1) as T;
  items.pop();
  return item;
}
