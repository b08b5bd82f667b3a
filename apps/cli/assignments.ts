import type { Placement } from "taskfit";

interface Devices {
  numbers: NonNullable<Placement["devices"]>;
  /** "GPU:0 1; NIC:3" */
  text: string;
}

const MAX_SHARED = 65_536;

/** Where each task went, by its index. A million `Placement`s would cost far more to keep. */
export class Assignments {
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
