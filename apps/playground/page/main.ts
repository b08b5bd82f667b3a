// Joins the page's parts: a change of sources or policy starts a new run, and the old one stays until that works.

import { type Offer, Refused, type Sources } from "../messages.js";
import { Backend } from "./backend.js";
import { CompareTab } from "./compare-tab.js";
import { element, find, messageOf, show, showNotes } from "./dom.js";
import { MovesTab } from "./moves-tab.js";
import { PlanTab } from "./plan-tab.js";
import { SourceBar } from "./source-bar.js";

const tabs = [...document.querySelectorAll<HTMLElement>("[role=tab]")];
const sourceBar = new SourceBar({ onChange: run, onError: showError });
const compareTab = new CompareTab({ onPolicy: () => run(sourceBar.sources), onError: showError });
const planTab = new PlanTab();
const movesTab = new MovesTab();
let loading: Backend | undefined;

function buttonFor({ kind, choices }: Offer): HTMLElement {
  const label = choices.columns === undefined ? `Read the sheet ${choices.sheet}` : "Use these columns";
  const button = element("button", "", label);
  button.addEventListener("click", () => sourceBar.choose(kind, choices));
  return button;
}

function showError(error: unknown): void {
  show(find("#error"), messageOf(error));
  find("#offers").replaceChildren(...(error instanceof Refused ? error.offers.map(buttonFor) : []));
}

async function run(sources: Sources): Promise<void> {
  loading?.stop();
  const backend = new Backend();
  loading = backend;
  find("main").ariaBusy = "true";
  showError("");
  try {
    const counts = await backend.call("load", sources);
    const notes = await backend.call("compare", compareTab.policies);
    sourceBar.accept(sources, counts);
    showNotes(find("#notes"), notes);
    compareTab.start(backend, counts.tasks);
    planTab.use(sources);
    movesTab.use(sources);
  } catch (error) {
    backend.stop();
    sourceBar.revert();
    compareTab.revert();
    showError(error);
  }
  loading = undefined;
  find("main").ariaBusy = "false";
}

function open(chosen: HTMLElement): void {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    find(`#${tab.getAttribute("aria-controls")}`).hidden = tab !== chosen;
  }
  // A plan has notes of its own.
  find("#notes").hidden = chosen.id !== "compare-tab";
  chosen.focus();
  planTab.planner.planIfStale();
  movesTab.planner.planIfStale();
}

for (const [index, tab] of tabs.entries()) {
  tab.addEventListener("click", () => open(tab));
  tab.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft") open(tabs.at(index - 1) as HTMLElement);
    if (key === "ArrowRight") open(tabs[(index + 1) % tabs.length] as HTMLElement);
  });
}
run(sourceBar.sources);
