import { TaskShape } from "../model/task-shape";
import { endGuarantee } from "../support/heap";
import { Allocation } from "./allocation";
import { ensureSupplies } from "./change-supplies";
import { Lease, TaskId } from "./lease";
import { LeaseDetails } from "./lease-details";
import { checkRoomForLeases } from "./leases";
import { baseBytesFor } from "./occupancy";
import { Account } from "./tenants";
import { TENURE_BYTES } from "./tenure";
import { openLease, shapeToRemember } from "./transaction";
import { Worker } from "./worker";

/** At most how much memory a lease takes to open. The heap rounds each block up. */
function bytesToOpen(allocation: Allocation, shape: TaskShape): u64 {
  const accounts = <usize>allocation.length * offsetof<Account>();
  return <u64>(baseBytesFor(allocation) + LeaseDetails.bytesFor(shape) + accounts + TENURE_BYTES) * 2 + 256;
}

/** A copy that a lease needs no memory to remember. */
function withResidentOrigin(shape: TaskShape): TaskShape {
  const resident = shapeToRemember(shape);
  const copy = shape.copyWith(resident.demands);
  copy.origin = resident;
  return copy;
}

/**
 * Opens a lease on a worker that may lack some of its resources, and then owes them. The transaction cannot take
 * a new supply back, so this must be the last thing before the commit that can be refused.
 */
export function openLeaseOnCredit(
  worker: Worker,
  allocation: Allocation,
  shape: TaskShape,
  id: TaskId | null,
  wantsDetails: bool,
): Lease {
  checkRoomForLeases(1);
  const opened = shape.isMovable ? withResidentOrigin(shape) : shape;
  ensureSupplies(worker, allocation, bytesToOpen(allocation, shape));
  const lease = openLease(worker, allocation, opened, id, wantsDetails);
  endGuarantee();
  return lease;
}
