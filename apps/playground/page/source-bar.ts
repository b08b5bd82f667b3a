import type { Choices } from "../../files/index.js";
import { plural } from "../../support/format.js";
import type { Counts, FileKind, Sources } from "../messages.js";
import { appendTemplate, find, show } from "./dom.js";

interface SourceEvents {
  onChange: (sources: Sources) => void;
  onError: (error: unknown) => void;
}

/** For a file that is not dropped on a box of its own. */
const NAME_HINTS: Readonly<Record<FileKind, RegExp>> = {
  types: /type|price|catalog/i,
  workers: /worker|node|machine|host|server|sinfo|slurm\.conf|scontrol|inventory/i,
  tasks: /task|pod|job|sacct|trace|workload|\.swf/i,
};
const KINDS = Object.keys(NAME_HINTS) as FileKind[];
const CHOICES = ["columns", "sheet"] as const;

function kindByName({ name }: File): FileKind {
  const [first, second] = KINDS.filter((kind) => NAME_HINTS[kind].test(name));
  // "worker-types.csv" holds types.
  if (first && (!second || (first === "types" && second === "workers"))) return first;
  throw new Error(
    `${name}: the name does not say whether it holds workers or tasks. Drop it on the box for one of them`,
  );
}

function sortByKind(files: readonly File[], target: FileKind | undefined): Map<FileKind, File> {
  const sorted = new Map<FileKind, File>();
  for (const file of files) {
    const kind = target && files.length === 1 ? target : kindByName(file);
    const other = sorted.get(kind);
    if (other) throw new Error(`${other.name} and ${file.name} both seem to hold ${kind}. Drop each on its own box`);
    sorted.set(kind, file);
  }
  return sorted;
}

function boxFor(kind: FileKind): HTMLElement {
  return find(`[data-kind=${kind}]`);
}

function fieldFor(kind: FileKind, choice: keyof Choices): HTMLInputElement {
  return find(`[name=${choice}]`, boxFor(kind));
}

function kindUnder({ target }: Event): FileKind | undefined {
  return KINDS.find((kind) => target instanceof Node && boxFor(kind).contains(target));
}

/** Where the workers, tasks and types come from: the generator's settings, and the boxes that take files. */
export class SourceBar {
  readonly #size = find<HTMLSelectElement>("#size");
  readonly #load = find<HTMLSelectElement>("#load");
  readonly #events: SourceEvents;
  /** With the latest change, which may yet be refused. */
  #wanted: Sources;
  #shown: Sources;
  /** The latest files, even if they were refused: a choice of columns or of a sheet may yet make them readable. */
  #tried: Sources["files"] = {};

  constructor(events: SourceEvents) {
    this.#events = events;
    this.#shown = { files: {}, workers: Number(this.#size.value), tasksPerWorker: Number(this.#load.value), seed: 1 };
    this.#wanted = this.#shown;
    this.#size.addEventListener("change", () => this.#change({ workers: Number(this.#size.value) }));
    this.#load.addEventListener("change", () => this.#change({ tasksPerWorker: Number(this.#load.value) }));
    find("#shuffle").addEventListener("click", () => this.#change({ seed: this.#wanted.seed + 1 }));
    for (const kind of KINDS) this.#watchBox(kind);
    for (const kind of KINDS) this.#watchChoices(kind);
    this.#watchDrops();
  }

  get sources(): Sources {
    return this.#wanted;
  }

  accept(sources: Sources, { workers, tasks }: Counts): void {
    this.#shown = sources;
    this.#try(sources.files);
    const counts = { workers: plural(workers, "worker"), tasks: plural(tasks, "task"), types: "" };
    for (const kind of KINDS) {
      const box = boxFor(kind);
      const file = sources.files[kind]?.file;
      show(find(".file-name", box), file?.name ?? "");
      find(".file-name", box).title = file?.name ?? "";
      show(find(".count", box), counts[kind]);
      box.classList.toggle("has-file", file !== undefined);
    }
  }

  /** Reads a box's latest file again, with these choices. */
  choose(kind: FileKind, choices: Choices): void {
    const file = this.#tried[kind]?.file;
    if (file) this.#change({ files: { ...this.#tried, [kind]: { file, ...choices } } });
  }

  /** Goes back to the sources that last worked. */
  revert(): void {
    this.#wanted = this.#shown;
    this.#size.value = String(this.#shown.workers);
    this.#load.value = String(this.#shown.tasksPerWorker);
  }

  #change(change: Partial<Sources>): void {
    this.#wanted = { ...this.#wanted, ...change };
    this.#try(this.#wanted.files);
    this.#events.onChange(this.#wanted);
  }

  #try(files: Sources["files"]): void {
    for (const kind of KINDS) {
      const source = files[kind];
      find("details", boxFor(kind)).hidden = source === undefined;
      // Text that is being typed stays, unless it is for another file.
      if (source === this.#tried[kind]) continue;
      show(find("summary", boxFor(kind)), `Columns and sheet of ${source?.file.name}`);
      for (const choice of CHOICES) fieldFor(kind, choice).value = source?.[choice] ?? "";
    }
    this.#tried = files;
  }

  #watchChoices(kind: FileKind): void {
    appendTemplate(boxFor(kind), "#choices");
    find("details", boxFor(kind)).addEventListener("change", () => {
      const [columns, sheet] = CHOICES.map((choice) => fieldFor(kind, choice).value.trim() || undefined);
      this.choose(kind, { columns, sheet });
    });
  }

  #watchBox(kind: FileKind): void {
    const input = find<HTMLInputElement>("input", boxFor(kind));
    input.addEventListener("change", () => {
      this.#take([...(input.files ?? [])], kind).catch(this.#events.onError);
      // So that the same file can be chosen again, once it is mended.
      input.value = "";
    });
    find(".remove", boxFor(kind)).addEventListener("click", () => {
      input.focus();
      this.#change({ files: { ...this.#wanted.files, [kind]: undefined } });
    });
  }

  #watchDrops(): void {
    const highlight = (target: FileKind | undefined): void => {
      for (const kind of KINDS) boxFor(kind).classList.toggle("is-target", kind === target);
    };
    addEventListener("dragover", (event) => {
      event.preventDefault();
      highlight(kindUnder(event));
    });
    addEventListener("dragleave", () => highlight(undefined));
    addEventListener("drop", (event) => {
      event.preventDefault();
      highlight(undefined);
      this.#take([...(event.dataTransfer?.files ?? [])], kindUnder(event)).catch(this.#events.onError);
    });
  }

  async #take(files: readonly File[], target: FileKind | undefined): Promise<void> {
    const copies: Sources["files"] = {};
    for (const [kind, file] of sortByKind(files, target)) {
      // A browser refuses to read a file again once it has changed on disk.
      const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Error(`${file.name}: cannot be read`)));
      copies[kind] = { file: new File([bytes], file.name) };
    }
    if (files.length > 0) this.#change({ files: { ...this.#wanted.files, ...copies } });
  }
}
