// Turning a layout into moves: each can be made in its turn, and none is needless.

import { Goal } from "../../protocol";
import { Slice } from "../../support/slice";
import { improvesBalance } from "./balance";
import { Layout, Mover } from "./layout";
import { isReachable, orderMoves } from "./order";
import { couldStay, putInFreeRoom } from "./rehouse";

/** Lifts the newcomers that are on a mover's home, and lists them in `pending`. */
function liftNewcomers(layout: Layout, mover: Mover): void {
  let resident = layout.hostOf(mover.heldLease.worker).firstResident;
  layout.pending.length = 0;
  while (resident) {
    const next = resident.next;
    if (!resident.lease) {
      layout.pending.push(resident);
      layout.lift(resident);
    }
    resident = next;
  }
}

/** Sends a mover home unless the goal, or another move, needs it away. Newcomers may go elsewhere to let it. */
function dropIfNeedless(layout: Layout, mover: Mover): void {
  if (layout.goal === Goal.Balance && improvesBalance(mover)) return;
  liftNewcomers(layout, mover);
  let isNeedless = couldStay(layout, mover);
  layout.sendHome(mover);
  for (let i = 0; i < layout.pending.length && isNeedless; i++)
    isNeedless = putInFreeRoom(layout, layout.pending.at(i));
  if (!isNeedless || !isReachable(layout)) layout.undoTo(0);
  layout.keep();
}

/** Spread rules can leave moves that have no turn. Their tasks stay, and their hosts are no longer worth emptying. */
function dropUnreachable(layout: Layout): void {
  for (let i = orderMoves(layout); i < layout.pending.length; i++) {
    const mover = layout.pending.at(i);
    layout.sendHome(mover);
    if (layout.goal === Goal.Consolidate) layout.hostOf(mover.heldLease.worker).setClosed(false);
  }
  layout.keep();
}

/** The movers that are to move, in order. */
export function settle(layout: Layout): Slice<Mover> {
  let before: i32;
  do {
    before = layout.moves;
    for (let i = 0; i < layout.movers.length; i++) {
      if (layout.movers.at(i).isAway) dropIfNeedless(layout, layout.movers.at(i));
    }
    dropUnreachable(layout);
  } while (layout.moves < before);
  for (let i = 0; i < layout.newcomerCount; i++) layout.lift(layout.movers.at(i));
  return layout.pending;
}
