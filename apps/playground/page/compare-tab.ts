import { POLICIES, type Policy } from "taskfit";
import { formatCount } from "../../support/format.js";
import type { Frame, Pair } from "../messages.js";
import type { Backend } from "./backend.js";
import { appendTemplate, figure, find, show } from "./dom.js";
import { PoolPanel } from "./pool-panel.js";

/** A policy that has no description here is offered all the same. */
const DESCRIPTIONS: Readonly<Partial<Record<Policy, string>>> = {
  "best-fit": "The worker with the least room left",
  "first-fit": "The first worker that has room",
  "least-loaded": "The emptiest worker",
  "cost-fit": "Best fit, with a cost for a tight squeeze",
  "min-fragmentation": "Keeps the room that later tasks can use",
};
const VERDICTS = {
  now: "had no room at its turn, but fits now",
  later: "must wait for room",
  infeasible: "fits no worker, even an empty one",
};
const FILL_MILLISECONDS = 4000;

interface Side {
  root: HTMLElement;
  select: HTMLSelectElement;
  panel: PoolPanel;
}

interface CompareEvents {
  onPolicy: () => void;
  onError: (error: unknown) => void;
}

function figuresOf({ placed, refused, usage, decisionsPerSecond }: Frame["sides"][number]): HTMLElement[] {
  return [
    figure("Placed", formatCount(placed)),
    figure("Refused", formatCount(refused)),
    figure("Workers in use", formatCount(usage.busyWorkers)),
    figure("Decisions a second", decisionsPerSecond ? formatCount(Number(decisionsPerSecond.toPrecision(2))) : "–"),
  ];
}

/** Two policies side by side, and the timeline that feeds them tasks. */
export class CompareTab {
  readonly #root = find("#compare");
  readonly #play = find<HTMLButtonElement>("#play");
  readonly #timeline = find<HTMLInputElement>("#timeline");
  readonly #events: CompareEvents;
  readonly #sides: Pair<Side>;
  #backend: Backend | undefined;
  #running: Pair<Policy> = ["best-fit", "min-fragmentation"];
  #tasks = 0;
  /** How many tasks should have been offered by now. It has a fraction, so that a few tasks still take their time. */
  #position = 0;
  #isPlaying = false;
  #isStale = false;
  #isDrawing = false;

  constructor(events: CompareEvents) {
    this.#events = events;
    this.#sides = [this.#sideOf("#left"), this.#sideOf("#right")];
    this.revert();
    this.#sides[0].panel.usage.link(this.#sides[1].panel.usage);
    this.#sides[1].panel.usage.link(this.#sides[0].panel.usage);
    this.#play.addEventListener("click", () => {
      const isOver = !this.#isPlaying && this.#position === this.#tasks;
      this.#seek(isOver ? 0 : this.#position, !this.#isPlaying);
    });
    this.#timeline.addEventListener("input", () => this.#seek(this.#timeline.valueAsNumber, false));
  }

  get policies(): Pair<Policy> {
    return this.#sides.map(({ select }) => select.value) as Pair<Policy>;
  }

  /** Sets the menus back to the policies that run. */
  revert(): void {
    for (const [index, { select }] of this.#sides.entries()) select.value = this.#running[index] as Policy;
  }

  /** Takes over a backend that has been told to compare. */
  start(backend: Backend, tasks: number): void {
    this.#backend?.stop();
    this.#backend = backend;
    this.#isDrawing = false;
    this.#running = this.policies;
    this.#tasks = tasks;
    this.#timeline.max = String(tasks);
    for (const { root, select, panel } of this.#sides) {
      show(find(".about", root), DESCRIPTIONS[select.value as Policy] ?? "");
      panel.reset();
    }
    const prefersLessMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#seek(prefersLessMotion ? tasks : 0, !prefersLessMotion);
  }

  #sideOf(selector: string): Side {
    const root = find(selector);
    appendTemplate(root, "#side");
    const select = find<HTMLSelectElement>("select", root);
    select.append(...POLICIES.map((name) => new Option(name)));
    select.addEventListener("change", this.#events.onPolicy);
    return { root, select, panel: new PoolPanel(root, { verdicts: VERDICTS, onChange: () => this.#refresh() }) };
  }

  #seek(position: number, isPlaying: boolean): void {
    this.#position = Math.min(position, this.#tasks);
    this.#isPlaying = isPlaying;
    this.#timeline.valueAsNumber = Math.floor(this.#position);
    const whenStill = this.#position < this.#tasks ? "Play" : "Replay";
    show(this.#play, this.#isPlaying ? "Pause" : whenStill);
    this.#refresh();
  }

  #refresh(): void {
    this.#isStale = true;
    if (this.#backend && !this.#isDrawing) this.#draw(this.#backend).catch(this.#events.onError);
  }

  /** Asks for one frame at a time, so a slow machine gets fewer frames and never a backlog. */
  async #draw(backend: Backend): Promise<void> {
    this.#isDrawing = true;
    this.#root.ariaBusy = "true";
    while (this.#isStale) {
      this.#isStale = false;
      const start = performance.now();
      const wasPlaying = this.#isPlaying;
      const wanted = Math.floor(this.#position);
      const frame = await backend.call("frame", wanted, [this.#sides[0].panel.focus, this.#sides[1].panel.focus]);
      this.#show(frame);
      await new Promise(requestAnimationFrame);
      if (backend !== this.#backend) return;
      if (frame.offered < wanted) this.#isStale = true;
      const hasMoved = Math.floor(this.#position) !== wanted;
      if (wasPlaying && !hasMoved) this.#advance(frame.offered, performance.now() - start);
    }
    this.#root.ariaBusy = "false";
    this.#isDrawing = false;
  }

  /** Moves on from what was really offered, so that the timeline waits for a slow policy and Pause stops at once. */
  #advance(offered: number, milliseconds: number): void {
    const reached = offered + (this.#position % 1);
    const step = this.#isPlaying ? (this.#tasks * milliseconds) / FILL_MILLISECONDS : 0;
    this.#seek(reached + step, this.#isPlaying && offered < this.#tasks);
  }

  #show({ offered, sides }: Frame): void {
    show(find("#offered"), `${formatCount(offered)} of ${formatCount(this.#tasks)} tasks offered`);
    for (const index of [0, 1] as const) {
      const { root, panel } = this.#sides[index];
      show(find(".figures", root), ...figuresOf(sides[index]));
      panel.show(sides[index]);
    }
  }
}
