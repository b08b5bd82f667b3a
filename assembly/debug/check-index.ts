// Every lane of the index must say what is true of the worker or the node in it.

import { unsettledScales } from "../ledger/scales";
import { IndexEntry, Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { codeOf, highestCode, NO_CODE } from "../match/index/codes";
import { columnAt, columnCount, groupCount } from "../match/index/columns";
import { CLOSED, firstLane, laneBit, MAX_ROWS, Node } from "../match/index/node";
import { rowsOf } from "../match/index/rows";
import { hotLeaf, root } from "../match/index/tree";
import { policy } from "../match/policy";

function checkCeilings(worker: Worker): void {
  for (let entry: IndexEntry = worker; entry.parent; entry = changetype<IndexEntry>(entry.parent)) {
    const node = changetype<Node>(entry.parent);
    for (let index = 0; index < columnCount && node.hasCeilings && worker.isOpen; index++) {
      assert(columnAt(index).read(worker) <= node.ceiling(index));
    }
  }
}

function checkWorkerLane(leaf: Node, lane: i32): void {
  const worker = leaf.child<Worker>(lane);
  if (worker.isChanged) return;
  for (let index = 0; index < columnCount; index++) {
    assert(
      !columnAt(index).resource || leaf.code(index, lane) === codeOf(worker.isOpen ? columnAt(index).read(worker) : 0),
    );
  }
  for (let row = 0; row < MAX_ROWS; row++) assert(((leaf.row(row) >> lane) & 1) === <u32>((worker.rows >> row) & 1));
  assert((rowsOf(worker) & ~worker.rows) === 0);
  assert(leaf.order(lane) === worker.order);
  assert(unsettledScales() > 0 || leaf.baseScore(lane) === (worker.isOpen ? policy.baseScore(worker) : CLOSED));
  checkCeilings(worker);
}

function checkChildLane(node: Node, lane: i32): void {
  const child = node.child<Node>(lane);
  assert(child.height === node.height - 1 && lane < node.count);
  for (let index = 0; index < columnCount; index++) assert(node.code(index, lane) === highestCode(child.codes(index)));
  for (let row = 0; row < MAX_ROWS; row++) assert(((node.row(row) & laneBit(lane)) !== 0) === (child.row(row) !== 0));
  for (let group = 0; group < groupCount; group++) assert(child.highest.group(group) === node.codesOf(group, lane));
  assert(child.leastScore === node.baseScore(lane) && child.leastOrder === node.order(lane));
  const least = child.occupied ? child.leastOf(child.occupied) : -1;
  assert(node.baseScore(lane) === (least < 0 ? CLOSED : child.baseScore(least)));
  assert(node.baseScore(lane) === CLOSED || node.order(lane) === child.order(least));
}

/** Returns how many workers are under it. */
function checkNode(node: Node): i32 {
  let count = 0;
  for (let rest = ~node.occupied; rest; rest &= rest - 1) {
    for (let index = 0; index < columnCount; index++) assert(node.code(index, firstLane(rest)) === NO_CODE);
  }
  for (let rest = node.occupied; rest; rest &= rest - 1) {
    const lane = firstLane(rest);
    assert(
      node.child<IndexEntry>(lane).parent === changetype<usize>(node) && node.child<IndexEntry>(lane).lane === lane,
    );
    assert(<i32>load<i16>(node.rankCodes + <usize>lane * sizeof<i16>()) === codeOf(node.baseScore(lane)));
    if (node.height > 0) checkChildLane(node, lane);
    else checkWorkerLane(node, lane);
    count += node.height > 0 ? checkNode(node.child<Node>(lane)) : 1;
  }
  return count;
}

export function checkIndex(): void {
  assert(!root.parent && !hotLeaf.parent && checkNode(root) + checkNode(hotLeaf) === workers.length);
}
