import type { PoolUsage } from "../messages.js";
import { find } from "./dom.js";
import { type Grid, gridFor, TilePainter } from "./tiles.js";

/** All the workers in a box that scrolls. Only the rows in view are painted, so the pool's size costs nothing. */
export class WorkerMap {
  readonly #box: HTMLElement;
  readonly #sheet: HTMLElement;
  readonly #canvas: HTMLCanvasElement;
  readonly #onPick: (worker: number) => void;
  #usage: PoolUsage | undefined;
  #grid: Grid = { columns: 1, rows: 0, width: 1, height: 1 };
  #picked: number | undefined;
  /** Where another map has just scrolled this one to. */
  #syncedScrollTop: number | undefined;

  constructor(box: HTMLElement, onPick: (worker: number) => void) {
    this.#box = box;
    this.#sheet = find(".sheet", box);
    this.#canvas = find("canvas", box);
    this.#onPick = onPick;
    box.addEventListener("scroll", () => this.#paint());
    box.addEventListener("keydown", (event) => this.#onKey(event));
    this.#canvas.addEventListener("click", (event) => this.#onClick(event));
    new ResizeObserver(() => this.#paint()).observe(box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#paint());
  }

  show(usage: PoolUsage): void {
    this.#usage = usage;
    this.#paint();
  }

  pick(worker: number | undefined): void {
    this.#picked = worker;
    this.#paint();
  }

  /** The other map scrolls when this one does. */
  link(other: WorkerMap): void {
    this.#box.addEventListener("scroll", () => {
      // Passing back a scroll that the other map caused would interrupt its smooth scrolling.
      const isEcho = this.#box.scrollTop === this.#syncedScrollTop;
      this.#syncedScrollTop = undefined;
      if (isEcho) return;
      other.#box.scrollTop = this.#box.scrollTop;
      other.#syncedScrollTop = other.#box.scrollTop;
    });
  }

  #onClick({ offsetX, offsetY }: MouseEvent): void {
    const { columns, width, height } = this.#grid;
    const worker = Math.floor((offsetY + this.#box.scrollTop) / height) * columns + Math.floor(offsetX / width);
    if (worker < (this.#usage?.workers ?? 0)) this.#onPick(worker);
  }

  #onKey(event: KeyboardEvent): void {
    const { columns, height } = this.#grid;
    const count = this.#usage?.workers ?? 0;
    const page = columns * Math.floor(this.#box.clientHeight / height);
    const steps: Record<string, number> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -columns,
      ArrowDown: columns,
      PageUp: -page,
      PageDown: page,
      Home: -count,
      End: count,
    };
    const step = steps[event.key];
    if (step === undefined || count === 0 || event.altKey || event.metaKey) return;
    event.preventDefault();
    const worker = Math.max(0, Math.min(count - 1, (this.#picked ?? -1) + step));
    const top = Math.floor(worker / columns) * height;
    this.#box.scrollTop = Math.max(Math.min(this.#box.scrollTop, top), top + height - this.#box.clientHeight);
    this.#onPick(worker);
  }

  #paint(): void {
    const { clientWidth, clientHeight } = this.#box;
    const context = this.#canvas.getContext("2d");
    if (!this.#usage || !context || clientWidth === 0) return;
    this.#grid = gridFor(this.#usage, clientWidth, clientHeight);
    const { columns, rows, width, height } = this.#grid;
    this.#sheet.style.height = `${rows * height}px`;
    this.#canvas.style.height = `${clientHeight}px`;
    this.#canvas.width = Math.round(clientWidth * devicePixelRatio);
    this.#canvas.height = Math.round(clientHeight * devicePixelRatio);
    const scrolled = Math.round(this.#box.scrollTop);
    const painter = new TilePainter(context, this.#usage);
    const end = Math.min(this.#usage.workers, Math.ceil((scrolled + clientHeight) / height) * columns);
    for (let worker = Math.floor(scrolled / height) * columns; worker < end; worker++) {
      const x = Math.round((worker % columns) * width);
      const y = Math.floor(worker / columns) * height - scrolled;
      painter.paint(worker, { x, y, width: Math.floor(width), height }, worker === this.#picked);
    }
  }
}
