import type { Sources } from "../messages.js";
import { Backend } from "./backend.js";
import { find, messageOf, show } from "./dom.js";

interface PlanningTab {
  root: HTMLElement;
  /** Selects what says "Planning…" meanwhile. */
  status: string;
  /** These select the parts that an error hides. */
  results: string[];
  plan(backend: Backend): Promise<void>;
}

/** Runs a tab's plan in a Web Worker, and only while the tab is open. */
export class Planner {
  readonly #tab: PlanningTab;
  #sources: Sources | undefined;
  #backend: Backend | undefined;
  #isStale = false;

  constructor(tab: PlanningTab) {
    this.#tab = tab;
  }

  get sources(): Sources | undefined {
    return this.#sources;
  }

  /** The one that has the plan, unless that is still being made. */
  get idleBackend(): Backend | undefined {
    return this.#tab.root.ariaBusy === "true" ? undefined : this.#backend;
  }

  /** For new sources, or for a change to the tab's own inputs. */
  invalidate(sources: Sources | undefined = this.#sources): void {
    this.#sources = sources;
    this.#backend?.stop();
    this.#isStale = true;
    this.planIfStale();
  }

  /** Plans, if the tab is open and its inputs have changed. */
  planIfStale(): void {
    const { root, status } = this.#tab;
    if (root.hidden || !this.#isStale || !this.#sources) return;
    this.#isStale = false;
    root.ariaBusy = "true";
    show(find(status, root), "Planning…");
    this.#plan(this.#sources).then(
      () => this.#finish(""),
      (error) => this.#finish(messageOf(error)),
    );
  }

  async #plan(sources: Sources): Promise<void> {
    const backend = new Backend();
    this.#backend = backend;
    await backend.call("load", sources);
    await this.#tab.plan(backend);
  }

  #finish(error: string): void {
    const { root, results } = this.#tab;
    root.ariaBusy = "false";
    show(find(".error", root), error);
    for (const part of results) find(part, root).hidden = error !== "";
  }
}
