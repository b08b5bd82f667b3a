import type { Explanation } from "taskfit";
import { formatCount } from "../../support/format.js";
import type { Focus, PoolView, TaskSummary } from "../messages.js";
import { appendTemplate, element, find, show } from "./dom.js";
import { UsagePanel } from "./usage-panel.js";

interface PanelOptions {
  /** What each verdict means for a task that has no worker. */
  verdicts: Record<Explanation["verdict"], string>;
  /** The focus has changed, so the panel needs a new view. */
  onChange: () => void;
}

const LIST_STEP = 50;

/** A pool's usage, and its refused tasks with the reason for the one picked. */
export class PoolPanel {
  readonly usage: UsagePanel;
  focus: Focus = { worker: undefined, task: undefined, listed: LIST_STEP };
  readonly #root: HTMLElement;
  readonly #options: PanelOptions;
  readonly #list: HTMLElement;
  readonly #more: HTMLButtonElement;
  /** The position of the first task that "Show more" is about to add. It takes the focus, as the button moves away. */
  #firstAdded: number | undefined;

  constructor(root: HTMLElement, options: PanelOptions) {
    this.usage = new UsagePanel(root, (worker) => this.#change({ worker }));
    appendTemplate(root, "#refusals");
    this.#root = root;
    this.#options = options;
    this.#list = find(".refused ul", root);
    this.#more = find(".more", root);
    this.#more.addEventListener("click", () => {
      this.#firstAdded = this.#list.children.length;
      this.#change({ listed: this.focus.listed + LIST_STEP });
    });
    this.#list.addEventListener("keydown", (event) => this.#onListKey(event));
  }

  reset(): void {
    this.focus = { worker: undefined, task: undefined, listed: LIST_STEP };
    this.#firstAdded = undefined;
    this.usage.reset();
    this.#list.replaceChildren();
  }

  show(view: PoolView): void {
    this.usage.show(view.usage);
    this.usage.showWorker(view.worker);
    show(find(".reason", this.#root), ...this.#reasonOf(view));
    this.#showRefused(view);
  }

  #change(focus: Partial<Focus>): void {
    this.focus = { ...this.focus, ...focus };
    this.#options.onChange();
  }

  #reasonOf({ reason, refused }: PoolView): HTMLElement[] {
    if (!reason) return [element("p", "hint", refused > 0 ? "Pick a refused task to see why." : "No task is refused.")];
    return [
      element("h3", "", `${reason.id} ${this.#options.verdicts[reason.verdict]}`),
      element("p", "", `${reason.message}.`),
      element("p", "hint", reason.remark),
    ];
  }

  /** The buttons that stay are not made again, so that they keep the keyboard's focus. */
  #showRefused({ firstRefused, refused, reason }: PoolView): void {
    const items = [...this.#list.querySelectorAll("li")];
    const changed = items.findIndex((item, position) => item.dataset.task !== String(firstRefused[position]?.index));
    while (changed >= 0 && this.#list.children.length > changed) this.#list.lastElementChild?.remove();
    this.#list.append(...firstRefused.slice(this.#list.children.length).map((task) => this.#itemFor(task)));
    const picked = firstRefused.findIndex(({ index }) => index === reason?.index);
    for (const [position, button] of this.#list.querySelectorAll("button").entries()) {
      button.ariaPressed = String(position === picked);
      button.tabIndex = position === Math.max(picked, 0) ? 0 : -1;
    }
    this.#focusFirstAdded();
    this.#more.hidden = refused === firstRefused.length;
    show(this.#more, `Show more (${formatCount(refused - firstRefused.length)} left)`);
  }

  #focusFirstAdded(): void {
    const button = this.#list.children[this.#firstAdded ?? -1]?.querySelector("button");
    if (!button) return;
    this.#firstAdded = undefined;
    button.focus();
  }

  #itemFor({ index, id, asks }: TaskSummary): HTMLElement {
    const button = element("button", "", element("b", "", id), " ", element("span", "", asks));
    button.title = `${id}: ${asks}`;
    button.addEventListener("click", () => {
      find(".reason", this.#root).scrollTop = 0;
      this.#change({ task: index });
    });
    const item = element("li", "", button);
    item.dataset.task = String(index);
    return item;
  }

  /** The list is one stop for Tab, and the arrow keys move within it. */
  #onListKey(event: KeyboardEvent): void {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    const item = (event.target as Element).closest("li");
    const next = event.key === "ArrowDown" ? item?.nextElementSibling : item?.previousElementSibling;
    const button = next?.querySelector("button");
    button?.focus();
    button?.click();
  }
}
