import type { WorkerState } from "taskfit";
import { formatAmount, formatPercent, plural } from "../../support/format.js";
import { getOwn } from "../../support/objects.js";
import type { PoolUsage, ResourceUse } from "../messages.js";
import { appendTemplate, element, find, show } from "./dom.js";
import { WorkerMap } from "./worker-map.js";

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

/** A pool's meters and its map, with the amounts of the worker picked. */
export class UsagePanel {
  readonly #root: HTMLElement;
  readonly #map: WorkerMap;
  readonly #onPick: (worker: number) => void;
  #linked: UsagePanel | undefined;

  constructor(root: HTMLElement, onPick: (worker: number) => void) {
    appendTemplate(root, "#usage");
    this.#root = root;
    this.#onPick = onPick;
    this.#map = new WorkerMap(find(".map", root), (worker) => {
      for (const panel of this.#linked ? [this, this.#linked] : [this]) {
        panel.#map.pick(worker);
        panel.#onPick(worker);
      }
    });
  }

  /** The linked panel shows the same workers, so it follows this panel's scrolling and its pick. */
  link(linked: UsagePanel): void {
    this.#linked = linked;
    this.#map.link(linked.#map);
  }

  reset(): void {
    this.#map.pick(undefined);
    this.showWorker(undefined);
  }

  show(usage: PoolUsage): void {
    show(find(".meters", this.#root), ...metersOf(usage));
    this.#map.show(usage);
  }

  showWorker(worker: WorkerState | undefined): void {
    show(find(".worker", this.#root), ...(worker ? describeWorker(worker) : [MAP_HINT]));
  }
}
