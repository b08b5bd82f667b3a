import type { RebalancingOptions } from "../../analysis/rebalance/rebalancing.js";
import { formatCount, formatDevices, formatNumber } from "../../support/format.js";
import type { MovesSummary, Pair, Sources } from "../messages.js";
import type { Backend } from "./backend.js";
import { element, figure, find, show, showNotes } from "./dom.js";
import { Planner } from "./planner.js";
import { UsagePanel } from "./usage-panel.js";

type Goal = RebalancingOptions["goal"];

const SIDES = ["#before", "#after"] as const;

function rowFor({ task = "", from, to, devices = {} }: MovesSummary["firstMoves"][number]): HTMLElement {
  const destination = element("td", "", to, " ", element("small", "", formatDevices(devices)));
  return element("tr", "", element("td", "", task), element("td", "", from), destination);
}

function figuresOf({ measure, sides }: MovesSummary, side: 0 | 1): HTMLElement[] {
  const { value, usage } = sides[side];
  return [
    figure(measure, formatNumber(value, value < 1 ? 1 : 3)),
    figure("empty workers", formatCount(usage.workers - usage.busyWorkers)),
  ];
}

/** Which running tasks to move, with the pool before and after. It plans only while it is open. */
export class MovesTab {
  readonly #root = find("#moves");
  readonly #goal = find<HTMLSelectElement>("#goal");
  readonly #maxMoves = find<HTMLInputElement>("#max-moves");
  readonly #drained = find<HTMLInputElement>("#drained");
  readonly #costLabel = find<HTMLInputElement>("#cost-label");
  readonly #panels = SIDES.map(
    (selector, side) => new UsagePanel(find(selector), (worker) => this.#showWorker(side, worker)),
  ) as Pair<UsagePanel>;
  readonly planner = new Planner({
    root: this.#root,
    status: ".gain",
    results: [".outcome"],
    plan: (backend) => this.#plan(backend),
  });

  constructor() {
    this.#panels[0].link(this.#panels[1]);
    this.#panels[1].link(this.#panels[0]);
    find(".goal", this.#root).addEventListener("change", () => this.#invalidate());
  }

  use(sources: Sources): void {
    if (sources !== this.planner.sources) this.#invalidate(sources);
  }

  #invalidate(sources?: Sources): void {
    for (const label of this.#root.querySelectorAll<HTMLElement>("[data-goal]"))
      label.hidden = label.dataset.goal !== this.#goal.value;
    this.planner.invalidate(sources);
  }

  #options(): RebalancingOptions {
    if (!this.#maxMoves.checkValidity()) throw new Error("Most moves: expected a whole number, 0 or more");
    const goal = this.#goal.value as Goal;
    const drained = this.#drained.value.split(",").flatMap((id) => id.trim() || []);
    return {
      goal,
      maxMoves: this.#maxMoves.value === "" ? undefined : this.#maxMoves.valueAsNumber,
      workers: goal === "drain" && drained.length > 0 ? drained : undefined,
      cost: (goal === "consolidate" && this.#costLabel.value.trim()) || undefined,
    };
  }

  async #plan(backend: Backend): Promise<void> {
    this.#show(await backend.call("planMoves", this.#options()));
  }

  #show(summary: MovesSummary): void {
    const { gain, firstMoves, moves, notes } = summary;
    const rest = moves - firstMoves.length;
    show(find(".gain", this.#root), gain);
    showNotes(find(".notes", this.#root), notes);
    find(".move-list", this.#root).hidden = moves === 0;
    show(find("tbody", this.#root), ...firstMoves.map(rowFor));
    show(
      find(".unlisted", this.#root),
      rest > 0 ? `${formatCount(rest)} more. taskfit rebalance --json lists all.` : "",
    );
    for (const side of [0, 1] as const) {
      show(find(`${SIDES[side]} .figures`), ...figuresOf(summary, side));
      this.#panels[side].reset();
      this.#panels[side].show(summary.sides[side].usage);
    }
  }

  async #showWorker(side: number, position: number): Promise<void> {
    const backend = this.planner.idleBackend;
    if (!backend) return;
    const states = await backend.call("movedWorker", position);
    this.#panels[side]?.showWorker(states[side]);
  }
}
