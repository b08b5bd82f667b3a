import type { Placement } from "taskfit";

type Place = Pick<Placement, "worker" | "devices">;

interface Devices {
  numbers: NonNullable<Placement["devices"]>;
  /** "GPU:0 1; NIC:3" */
  text: string;
}

/** One of the workers that a task runs on. */
export interface Assignment {
  worker: string;
  devices: Devices | undefined;
}

const MAX_SHARED = 65_536;

/** Where each task went, by its index. A million `Placement`s would cost far more to keep. */
export class Assignments {
  /** For a gang, its first member's. */
  readonly workers: (string | undefined)[];
  /** How many tasks have a worker. */
  placed = 0;
  readonly #devices: (Devices | undefined)[];
  readonly #gangs = new Map<number, Assignment[]>();
  readonly #shared = new Map<string, Devices>();

  constructor(tasks: number) {
    this.workers = new Array(tasks).fill(undefined);
    this.#devices = new Array(tasks).fill(undefined);
  }

  record(index: number, place: Place | null): void {
    if (!place) return;
    this.placed++;
    this.workers[index] = place.worker;
    if (place.devices) this.#devices[index] = this.#share(place.devices);
  }

  recordGang(index: number, places: readonly Place[] | null): void {
    if (!places) return;
    this.record(index, places[0] ?? null);
    this.#gangs.set(
      index,
      places.map(({ worker, devices }) => ({ worker, devices: devices && this.#share(devices) })),
    );
  }

  isPlaced(index: number): boolean {
    return this.workers[index] !== undefined;
  }

  /** None for a task that has no worker, and one for each member of a gang. */
  of(index: number): Assignment[] {
    const worker = this.workers[index];
    if (worker === undefined) return [];
    return this.#gangs.get(index) ?? [{ worker, devices: this.#devices[index] }];
  }

  /** Tasks on the same device numbers share one object. */
  #share(numbers: Devices["numbers"]): Devices {
    const names = Object.keys(numbers);
    const text = names.map((name) => `${name}:${numbers[name]?.join(" ")}`).join("; ");
    // With several names the text is ambiguous as a key, since a name may contain any character.
    if (names.length > 1) return { numbers, text };
    const known = this.#shared.get(text);
    if (!known && this.#shared.size < MAX_SHARED) this.#shared.set(text, { numbers, text });
    return known ?? { numbers, text };
  }
}
