import { Span } from "../support/span";
import { Clause, Selector } from "./clause";
import { Demand } from "./demand";
import { Worker } from "./worker";

/** A task, decoded. It lasts for one call. */
@unmanaged
export class Request {
  demands: Span<Demand>;
  selector: Selector | null;
  /** Null while no worker has a taint. */
  tolerations: Clause | null;
  /** Whether only `worker` will do. That is null if there is no such worker. */
  isPinned: bool;
  worker: Worker | null;
  /** The text of its id, or 0. */
  id: usize;
}
