import { TaskfitError } from "taskfit";
import type { Node } from "../manifests/objects.js";
import { formatCount } from "../support/format.js";
import { MAX_BATCH } from "../support/limits.js";
import type { Fields } from "../support/objects.js";
import { show, showName } from "../support/text.js";
import type { Format, Kind, PodFacts, ReadOptions, Width } from "./types.js";

/** One row or list entry, whatever the format. */
export interface Entry {
  id: string | undefined;
  /** Without the id. */
  spec: Fields;
  count?: number;
  arrival?: number;
  duration?: number;
  estimate?: number;
  width?: Width;
  devices?: Record<string, number[]>;
  pod?: PodFacts;
  node?: Node;
}

/** Words a note on several entries, such as "left out 3 jobs". */
export type Remark = (count: number) => string;

function comesAfter(id: string, other: string): boolean {
  return id.length === other.length ? id > other : id.length > other.length;
}

/** Gathers a file's entries: multiplies them by their counts, sees that ids differ, and remembers where each was. */
export class Collector {
  format: Format = "list";
  /** Turns an origin, which is a row number or a list index, into text such as "row 7". */
  describe: (origin: number) => string = String;
  readonly ids: string[] = [];
  readonly specs: Fields[] = [];
  readonly origins: number[] = [];
  readonly arrivals: number[] = [];
  readonly durations: number[] = [];
  readonly estimates: number[] = [];
  readonly pods = new Map<number, PodFacts>();
  readonly widths = new Map<number, Width>();
  readonly devices = new Map<number, Record<string, number[]>>();
  readonly nodes: Node[] = [];
  resourceTitles: string[] | undefined;
  hasPods = false;
  readonly notes: string[] = [];
  /** Built only once an id is out of order. Ids that keep rising, as in most long exports, cannot repeat. */
  #seen: Set<string> | undefined;
  /** By what is said of them: how many entries, and the first. */
  readonly #tallies = new Map<Remark, { count: number; first: string }>();

  constructor(
    readonly kind: Kind,
    readonly options: ReadOptions,
  ) {}

  add(entry: Entry, origin: number): void {
    const { id } = entry;
    // How many workers of a type there are today says nothing about what to buy.
    const count = this.kind === "types" ? 1 : (entry.count ?? 1);
    this.checkRoom(count, origin);
    for (let copy = 1; copy <= count; copy++) {
      this.#addOne(id === undefined || count === 1 ? id : `${id}-${copy}`, entry, origin);
    }
  }

  /** Throws if this many more entries would be too many. Ask before making them. */
  checkRoom(count: number, origin: number): void {
    if (this.ids.length + count <= MAX_BATCH) return;
    const message = `more than the limit of ${formatCount(MAX_BATCH)} ${this.kind}`;
    throw new TaskfitError("limit", `${this.describe(origin)}: ${message}`);
  }

  /** Counts an entry towards one note on all those that get the same remark. */
  tally(remark: Remark, name: string): void {
    const tally = this.#tallies.get(remark) ?? { count: 0, first: name };
    tally.count++;
    this.#tallies.set(remark, tally);
  }

  allNotes(): string[] {
    const tallied = Array.from(
      this.#tallies,
      ([remark, { count, first }]) => `${remark(count)}${count > 1 ? ", such as" : ":"} ${showName(first)}`,
    );
    return [...this.notes, ...tallied];
  }

  #addOne(id: string | undefined, entry: Entry, origin: number): void {
    const index = this.ids.length;
    if (id === undefined || !comesAfter(id, this.ids[index - 1] ?? "")) this.#seen ??= new Set(this.ids);
    if (id !== undefined && this.#seen) this.#checkUnique(id, origin, this.#seen);
    this.ids.push(id ?? String(index));
    this.specs.push(entry.spec);
    this.origins.push(origin);
    if (entry.node) this.nodes.push(entry.node);
    if (entry.width !== undefined) this.widths.set(index, entry.width);
    if (entry.devices !== undefined) this.devices.set(index, entry.devices);
    if (entry.pod) this.pods.set(index, entry.pod);
    if (!this.options.times) return;
    this.arrivals.push(entry.arrival ?? Number.NaN);
    this.durations.push(entry.duration ?? Number.POSITIVE_INFINITY);
    this.estimates.push(entry.estimate ?? Number.NaN);
  }

  #checkUnique(id: string, origin: number, seen: Set<string>): void {
    const known = seen.size;
    if (seen.add(id).size > known) return;
    const first = this.describe(this.origins[this.ids.indexOf(id)] as number);
    throw new TaskfitError("duplicate-id", `${this.describe(origin)}: the id ${show(id)} is already used by ${first}`);
  }
}
