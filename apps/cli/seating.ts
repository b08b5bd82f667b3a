import type { Placement } from "taskfit";

interface Devices {
  numbers: NonNullable<Placement["devices"]>;
  /** "GPU:0 1; NIC:3" */
  text: string;
}

const MOST_SHARED = 65_536;

/** Where each task went, by its index. A million `Placement`s would cost far more to keep. */
export class Seating {
  readonly workers: (string | undefined)[];
  readonly devices: (Devices | undefined)[];
  readonly #shared = new Map<string, Devices>();

  constructor(tasks: number) {
    this.workers = new Array(tasks).fill(undefined);
    this.devices = new Array(tasks).fill(undefined);
  }

  record(index: number, placement: Placement | null): void {
    this.workers[index] = placement?.worker;
    if (placement?.devices) this.devices[index] = this.#share(placement.devices);
  }

  /** The indices of the tasks that have no worker. */
  unplaced(): number[] {
    const indices: number[] = [];
    for (let index = 0; index < this.workers.length; index++) {
      if (this.workers[index] === undefined) indices.push(index);
    }
    return indices;
  }

  #share(numbers: Devices["numbers"]): Devices {
    const names = Object.keys(numbers);
    const text = names.map((name) => `${name}:${numbers[name]?.join(" ")}`).join("; ");
    // Only with one name does the text tell all, since a name may have any character in it.
    if (names.length > 1) return { numbers, text };
    const known = this.#shared.get(text);
    if (!known && this.#shared.size < MOST_SHARED) this.#shared.set(text, { numbers, text });
    return known ?? { numbers, text };
  }
}
