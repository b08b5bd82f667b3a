// Replays a transcript on today's code.

import * as library from "taskfit";
import { findDifference, show } from "./compare.js";
import { Player } from "./player.js";
import type { Transcript } from "./transcript.js";

/** The first call whose answer is not the recorded one, in words, or undefined. */
export async function firstBrokenCall({ steps }: Transcript): Promise<string | undefined> {
  const player = new Player(library);
  for (const [position, [call, args, recorded]] of steps.entries()) {
    const describeCall = (): string => `Call ${position}, ${call}(${args.map(show).join(", ")})`;
    let actual: unknown;
    try {
      actual = player.perform(call, args);
      // Awaiting every answer would let an AsyncQueue dispatch between any two calls.
      if (actual instanceof Promise) actual = await actual;
    } catch (cause) {
      throw new Error(`${describeCall()} threw`, { cause });
    }
    const difference = findDifference(recorded, actual);
    if (difference) return `${describeCall()}: ${difference}\n  then: ${show(recorded)}\n  now:  ${show(actual)}`;
  }
  return undefined;
}
