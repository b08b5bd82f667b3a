// Which waiting pods a change to storage concerns. Claims and volumes change with most pods, so they must not wake all.

import { fullNameOf } from "../manifests/objects.js";
import { claimKeyOf } from "../manifests/volumes/objects.js";
import type { Storage } from "../manifests/volumes/storage.js";
import { Change } from "./scheduling-queue.js";

export interface StorageListener {
  wake(change: string): void;
  /** Decisions that were made before this change may be wrong. */
  recall(): void;
}

export function followStorage(storage: Storage, { wake, recall }: StorageListener): void {
  storage.claims.onChange((before, after) => {
    const key = fullNameOf((after ?? before) as NonNullable<typeof after>);
    const isInUse = storage.usersOf(key).size > 0;
    if (isInUse && (!after || after.metadata.deletionTimestamp)) recall();
    wake(Change.claim(key));
    // Its volume may count against another driver's limit than the claim did, or against none.
    if (isInUse && before?.spec.volumeName !== after?.spec.volumeName) wake(Change.Storage);
  });
  storage.volumes.onChange((before, after) => {
    const claimKey = after && claimKeyOf(after);
    const earlierKey = before && claimKeyOf(before);
    if (!after && earlierKey && storage.usersOf(earlierKey).size > 0) recall();
    wake(claimKey === undefined ? Change.Storage : Change.claim(claimKey));
  });
  storage.attachments.onChange((_, after) => after || wake(Change.Storage));
  storage.capacities.onChange(() => wake(Change.Storage));
  for (const table of [storage.classes, storage.csiNodes, storage.drivers]) {
    table.onChange(() => {
      recall();
      wake(Change.Storage);
    });
  }
}
