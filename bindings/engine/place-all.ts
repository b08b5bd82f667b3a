import { ROWS_PER_MESSAGE } from "../../assembly/protocol.js";
import { fieldOf, isOutOfMemory, within } from "../core/errors.js";
import { duplicateTask } from "../core/refusals.js";
import type { Channel } from "./channel.js";
import { checkLength } from "./check.js";
import { MAX_BATCH } from "./limits.js";
import type { Placement } from "./types.js";

type Ids = (string | undefined)[];

/** Places the tasks that have just been written, and adds their placements from `start` on. */
function placeWritten(channel: Channel, ids: Ids, placements: (Placement | null)[], start: number): void {
  const taken = channel.core.calls.placeTasks(ids.length);
  if (taken < ids.length) throw within(fieldOf("tasks", start + taken), duplicateTask(ids[taken] as string));
  for (let i = 0; i < taken; i++) placements[start + i] = channel.readPlacement(ids[i]);
}

function placePart(channel: Channel, tasks: readonly unknown[], placements: (Placement | null)[], start: number): void {
  const end = Math.min(start + ROWS_PER_MESSAGE, placements.length);
  const ids: Ids = [];
  channel.core.nextMessage();
  try {
    for (let index = start; index < end; index++) ids.push(channel.append(tasks[index], index));
  } catch (error) {
    // The core has then rolled the batch back, and what it learned from more tasks would stay.
    if (isOutOfMemory(error)) throw error;
    // The first mistake is the one to report, and only the core can tell whether an earlier id is in use.
    placeWritten(channel, ids, placements, start);
    throw error;
  }
  placeWritten(channel, ids, placements, start);
}

/** What `place` gives for each task in turn. If one has a mistake, none is placed. */
export function placeInOrder(channel: Channel, tasks: readonly unknown[]): (Placement | null)[] {
  const core = channel.core;
  const count = checkLength(tasks, "tasks", MAX_BATCH);
  const placements: (Placement | null)[] = new Array(count);
  const placeParts = (): void => {
    for (let start = 0; start < count; start += ROWS_PER_MESSAGE) placePart(channel, tasks, placements, start);
  };
  core.compose(() => core.inBatch(count, placeParts));
  return placements;
}
