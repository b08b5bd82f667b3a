import { formatCount, formatNumber, formatPercent } from "../../support/format.js";
import type { PlanSummary, PoolView, Source, Sources } from "../messages.js";
import type { Backend } from "./backend.js";
import { element, figure, find, show, showNotes } from "./dom.js";
import { Planner } from "./planner.js";
import { PoolPanel } from "./pool-panel.js";

const VERDICTS = {
  now: "fits a type, but its max or a spread rule allows no more",
  later: "fits no type, once its overhead is taken",
  infeasible: "fits no type",
};

function figuresOf({ cost, lowerBound, limit }: PlanSummary, { usage }: PoolView): HTMLElement[] {
  return [
    figure("Workers to buy", formatCount(usage.workers)),
    figure("Cost", formatNumber(cost)),
    figure("Lower bound", formatNumber(lowerBound)),
    figure("Limited by", limit ?? "–"),
  ];
}

function describeBound({ cost, lowerBound }: PlanSummary): string {
  if (cost <= lowerBound) return "No plan holds these tasks for less";
  return `No plan can be more than ${formatPercent(1 - lowerBound / cost)} cheaper`;
}

/** What to buy so that all the tasks run at once. It plans only while it is open. */
export class PlanTab {
  readonly #root = find("#plan");
  readonly #table = find("tbody", this.#root);
  readonly #rows = new Map<string, HTMLElement>();
  readonly #panel = new PoolPanel(find("#bought"), { verdicts: VERDICTS, onChange: () => this.#refresh() });
  readonly #costs = new Map<string, number>();
  readonly planner = new Planner({
    root: this.#root,
    status: ".about",
    results: [".columns", ".notes"],
    plan: (backend) => this.#plan(backend),
  });

  use(sources: Sources): void {
    if (sources === this.planner.sources) return;
    const typesOf = (each: Sources | undefined): Source | undefined => each?.files.types ?? each?.files.workers;
    if (typesOf(sources) !== typesOf(this.planner.sources)) this.#costs.clear();
    this.#table.replaceChildren();
    this.#rows.clear();
    this.planner.invalidate(sources);
  }

  async #plan(backend: Backend): Promise<void> {
    const summary = await backend.call("plan", this.#costs);
    this.#panel.reset();
    const view = await backend.call("viewPlan", this.#panel.focus);
    show(find(".about", this.#root), describeBound(summary));
    show(find(".figures", this.#root), ...figuresOf(summary, view));
    show(find(".caption", this.#root), summary.caption);
    showNotes(find(".notes", this.#root), summary.notes);
    this.#showTypes(summary);
    this.#panel.show(view);
  }

  async #refresh(): Promise<void> {
    const backend = this.planner.idleBackend;
    if (backend) this.#panel.show(await backend.call("viewPlan", this.#panel.focus));
  }

  /** The rows keep their places when a cost changes, so that typing in one is not cut short. */
  #showTypes({ types }: PlanSummary): void {
    for (const type of types.toSorted((a, b) => b.count - a.count)) {
      const { id, cost, count } = type;
      const row = this.#rows.get(id) ?? this.#table.appendChild(this.#rowFor(type));
      this.#rows.set(id, row);
      row.classList.toggle("unused", count === 0);
      show(find(".count", row), formatCount(count));
      show(find(".total", row), formatNumber(cost * count));
    }
  }

  #rowFor({ id, has, cost }: PlanSummary["types"][number]): HTMLElement {
    const input = element("input", "");
    Object.assign(input, { type: "number", min: 0, step: "any", required: true, value: cost });
    input.ariaLabel = `Cost of one ${id}`;
    const problem = element("small", "problem");
    problem.role = "alert";
    input.addEventListener("input", () => {
      const isValid = input.checkValidity();
      input.ariaInvalid = String(!isValid);
      show(problem, isValid ? "" : `Needs 0 or more. The plan uses ${this.#costs.get(id) ?? cost}.`);
    });
    input.addEventListener("change", () => {
      if (!input.checkValidity()) return;
      this.#costs.set(id, input.valueAsNumber);
      this.planner.invalidate();
    });
    const name = element("th", "", id, " ", element("small", "", has));
    name.scope = "row";
    return element("tr", "", name, element("td", "", input, problem), element("td", "count"), element("td", "total"));
  }
}
