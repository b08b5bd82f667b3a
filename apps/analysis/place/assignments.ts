import type { Placement } from "taskfit";
import { formatDevices } from "../../support/format.js";

type Place = Pick<Placement, "worker" | "devices">;

interface Devices {
  numbers: NonNullable<Placement["devices"]>;
  text: string;
}

/** One of the workers that a task runs on. */
export interface Assignment {
  worker: string;
  devices: Devices | undefined;
}

const MASK_BITS = 16;

/** A bit for each device, if the numbers are low and rising. */
function maskOf(numbers: readonly number[]): number | undefined {
  let mask = 0;
  for (const number of numbers) {
    if (number >= MASK_BITS || mask >= 1 << number) return undefined;
    mask |= 1 << number;
  }
  return mask;
}

function describe(numbers: Devices["numbers"]): Devices {
  return { numbers, text: formatDevices(numbers) };
}

/** Where each task went, by its index. A million `Placement`s would cost far more to keep. */
export class Assignments {
  /** For a gang, its first member's. */
  readonly workers: (string | undefined)[];
  /** How many tasks have a worker. */
  placed = 0;
  readonly #devices: (Devices | undefined)[];
  readonly #gangs = new Map<number, Assignment[]>();
  readonly #shared = new Map<string, Map<number, Devices>>();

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

  /** Most tasks have a few devices of one resource. Those on the same numbers share one object. */
  #share(numbers: Devices["numbers"]): Devices {
    const names = Object.keys(numbers);
    const [name = ""] = names;
    const mask = names.length === 1 ? maskOf(numbers[name] as number[]) : undefined;
    if (mask === undefined) return describe(numbers);
    const known = this.#shared.get(name)?.get(mask);
    if (known) return known;
    const devices = describe(numbers);
    this.#shared.set(name, (this.#shared.get(name) ?? new Map()).set(mask, devices));
    return devices;
  }
}
