import type { Explanation, WorkerState } from "taskfit";
import { formatAmount, formatCount, formatPercent, plural } from "../../support/format.js";
import { getOwn } from "../../support/objects.js";
import type { Focus, PoolUsage, PoolView, ResourceUse, TaskSummary } from "../messages.js";
import { appendTemplate, element, find, show } from "./dom.js";
import { WorkerMap } from "./worker-map.js";

interface PanelOptions {
  /** What each verdict means for a task that has no worker. */
  verdicts: Record<Explanation["verdict"], string>;
  /** The focus has changed, so the panel needs a new view. */
  onChange: () => void;
}

const LIST_STEP = 50;
const MAP_HINT = "Each tile is a worker. Click one, or use the arrow keys.";

function meterOf({ name, capacity, used, slivers, maxDevices }: ResourceUse, index: number): HTMLElement {
  const part = (className: string, amount: number): HTMLElement => {
    const bar = element("i", className);
    bar.style.width = formatPercent(amount / capacity);
    return bar;
  };
  const total = `of ${formatAmount(capacity)}`;
  const detail = maxDevices > 0 ? element("span", "key", `${formatPercent(slivers / capacity)} in slivers`) : total;
  const meter = element(
    "li",
    `resource-${index}`,
    element("span", "name", name),
    element("span", "track", part("used", used), part("sliver", slivers)),
    element("b", "", formatPercent(used / capacity)),
    element("span", "detail", detail),
  );
  meter.title = `${formatAmount(used, capacity)} ${total} ${name} in use`;
  return meter;
}

function metersOf({ resources, hiddenResources }: PoolUsage): HTMLElement[] {
  const rest = hiddenResources > 0 ? [element("li", "rest", `and ${plural(hiddenResources, "more resource")}`)] : [];
  return [...resources.map(meterOf), ...rest];
}

function describeWorker({ id, tasks, capacity, free, devices, draining }: WorkerState): (Node | string)[] {
  const held = Object.entries(capacity).filter(([, total]) => total > 0);
  const amounts = held.map(([name, total]) => {
    const left = `${formatAmount(free[name] ?? 0, total)} of ${formatAmount(total)} ${name}`;
    const each = getOwn(devices, name);
    return each ? `${left} (${each.map((amount) => formatAmount(amount)).join(", ")})` : left;
  });
  const state = `${draining ? "is draining and " : ""}holds ${plural(tasks, "task")}`;
  return [element("b", "", id), ` ${state}. Free: ${amounts.join(" · ") || "nothing"}`];
}

/** A pool's meters, its map, and its refused tasks with the reason for the one picked. */
export class PoolPanel {
  readonly map: WorkerMap;
  focus: Focus = { worker: undefined, task: undefined, listed: LIST_STEP };
  readonly #root: HTMLElement;
  readonly #options: PanelOptions;
  readonly #list: HTMLElement;
  readonly #more: HTMLButtonElement;
  #linked: PoolPanel | undefined;
  /** The position of the first task that "Show more" is about to add. It takes the focus, as the button moves away. */
  #firstAdded: number | undefined;

  constructor(root: HTMLElement, options: PanelOptions) {
    appendTemplate(root, "#pool");
    this.#root = root;
    this.#options = options;
    this.#list = find(".refused ul", root);
    this.#more = find(".more", root);
    this.#more.addEventListener("click", () => {
      this.#firstAdded = this.#list.children.length;
      this.#change({ listed: this.focus.listed + LIST_STEP });
    });
    this.map = new WorkerMap(find(".map", root), (worker) => {
      for (const panel of this.#linked ? [this, this.#linked] : [this]) {
        panel.map.pick(worker);
        panel.#change({ worker });
      }
    });
    this.#list.addEventListener("keydown", (event) => this.#onListKey(event));
  }

  /** The linked panel shows the same workers, so it follows this panel's scrolling and its pick. */
  link(linked: PoolPanel): void {
    this.#linked = linked;
    this.map.link(linked.map);
  }

  reset(): void {
    this.focus = { worker: undefined, task: undefined, listed: LIST_STEP };
    this.#firstAdded = undefined;
    this.map.pick(undefined);
    this.#list.replaceChildren();
  }

  show(view: PoolView): void {
    show(find(".meters", this.#root), ...metersOf(view.usage));
    show(find(".worker", this.#root), ...(view.worker ? describeWorker(view.worker) : [MAP_HINT]));
    show(find(".reason", this.#root), ...this.#reasonOf(view));
    this.#showRefused(view);
    this.map.show(view.usage);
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
