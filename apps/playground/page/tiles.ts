// A worker as a tile: a bar for each plain resource, and a row of boxes for devices.

import type { PoolUsage } from "../messages.js";

/** In CSS pixels, with the gap that follows a tile. */
export interface Grid {
  columns: number;
  rows: number;
  width: number;
  height: number;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const WIDEST = 120;
const NARROWEST = 38;
const MAX_STRETCH = 1.25;
const GAP = 4;
const NAME = { leastWidth: 60, height: 16, fontSize: 11 };
/** A row of devices is this many times as high as a bar. */
const DEVICE_ROW = 2.5;
/** Up to this many, a device is equally wide on every worker. */
const DEVICES_TO_SCALE = 8;

function rowWeights({ resources }: PoolUsage): number[] {
  return resources.map(({ maxDevices }) => (maxDevices > 0 ? DEVICE_ROW : 1));
}

/** The largest tiles that show every worker, or else the smallest that can be read. */
export function gridFor(usage: PoolUsage, width: number, height: number): Grid {
  const aspect = 0.25 + 0.1 * rowWeights(usage).reduce((sum, weight) => sum + weight, 0);
  for (let columns = Math.max(1, Math.ceil(width / WIDEST)); ; columns++) {
    const rows = Math.ceil(usage.workers / columns);
    const side = width / columns;
    if (rows * side * aspect > height && width / (columns + 1) >= NARROWEST) continue;
    // Tiles grow a little taller to fill the box.
    const tall = Math.max(side * aspect, Math.min(height / rows, side * aspect * MAX_STRETCH));
    return { columns, rows, width: side, height: Math.floor(tall) };
  }
}

/** Paints whole device pixels, so that thin bars stay sharp. */
export class TilePainter {
  readonly #context: CanvasRenderingContext2D;
  readonly #usage: PoolUsage;
  readonly #weights: number[];
  readonly #colours: { tile: string; free: string; sliver: string; text: string; used: string[] };

  constructor(context: CanvasRenderingContext2D, usage: PoolUsage) {
    const style = getComputedStyle(context.canvas);
    const colour = (name: string): string => style.getPropertyValue(`--${name}`);
    const total = rowWeights(usage).reduce((sum, weight) => sum + weight, 0);
    context.font = `${NAME.fontSize * devicePixelRatio}px ${style.fontFamily}`;
    context.textBaseline = "top";
    this.#context = context;
    this.#usage = usage;
    this.#weights = rowWeights(usage).map((weight) => weight / total);
    this.#colours = {
      tile: colour("tile"),
      free: colour("free"),
      sliver: colour("sliver"),
      text: colour("text"),
      used: usage.resources.map((_, index) => colour(`resource-${index}`)),
    };
  }

  paint(worker: number, cell: Box, isPicked: boolean): void {
    const tile = inset(cell, GAP / 2);
    if (isPicked) this.#fill(this.#colours.text, cell);
    this.#fill(this.#colours.tile, tile);
    const inner = this.#paintName(worker, this.#contentOf(tile));
    let y = inner.y;
    for (const [resource, weight] of this.#weights.entries()) {
      const height = Math.floor((inner.height + 1) * weight);
      this.#paintResource(worker, resource, { ...inner, y, height: Math.max(1, height - 1) });
      y += height;
    }
  }

  /** As wide as a whole number of pixels for each device, so that they all look alike. */
  #contentOf(tile: Box): Box {
    const inner = inset(tile, Math.round(tile.width / 20));
    const width = Math.floor((inner.width + 2) / DEVICES_TO_SCALE) * DEVICES_TO_SCALE - 1;
    return { ...inner, x: tile.x + Math.floor((tile.width - width) / 2), width };
  }

  /** If there is room for it. Returns what is left of the box. */
  #paintName(worker: number, box: Box): Box {
    const id = this.#usage.ids[worker];
    if (id === undefined || box.width < NAME.leastWidth) return box;
    const fits = (text: string): boolean => this.#context.measureText(text).width <= box.width * devicePixelRatio;
    // Ids tend to differ at the end, or just before a domain name. A copy has its number after that.
    let name = (fits(id) ? id : id.replace(/\.[a-z].*?(-\d+)?$/i, "$1")).slice(-box.width);
    while (!fits(name)) name = `…${name.slice(2)}`;
    this.#context.fillStyle = this.#colours.text;
    this.#context.fillText(name, box.x * devicePixelRatio, box.y * devicePixelRatio);
    return { ...box, y: box.y + NAME.height, height: box.height - NAME.height };
  }

  #paintResource(worker: number, resource: number, row: Box): void {
    const { resources, starts, isDevices, cells } = this.#usage;
    const slot = worker * resources.length + resource;
    const shares = cells.subarray(starts[slot], starts[slot + 1]);
    const colour = this.#colours.used[resource] as string;
    const places = Math.max(shares.length, Math.min(resources[resource]?.maxDevices ?? 0, DEVICES_TO_SCALE));
    const step = (row.width + 1) / places;
    for (const [index, share] of shares.entries()) {
      if (!isDevices[slot]) this.#paintBar(row, share, colour);
      else this.#paintDevice({ ...row, x: row.x + index * step, width: step >= 3 ? step - 1 : step }, share, colour);
    }
  }

  #paintBar(box: Box, share: number, colour: string): void {
    if (share < 1) this.#fill(this.#colours.free, box);
    if (share > 0) this.#fill(colour, { ...box, width: box.width * Math.min(share, 1) });
  }

  #paintDevice(box: Box, share: number, colour: string): void {
    this.#fill(share > 0 ? colour : this.#colours.free, box);
    if (share > 0 && share < 1) this.#fill(this.#colours.sliver, { ...box, height: box.height * (1 - share) });
  }

  #fill(colour: string, { x, y, width, height }: Box): void {
    const snap = (length: number): number => Math.round(length * devicePixelRatio);
    this.#context.fillStyle = colour;
    this.#context.fillRect(snap(x), snap(y), snap(x + width) - snap(x), snap(y + height) - snap(y));
  }
}

function inset({ x, y, width, height }: Box, margin: number): Box {
  return { x: x + margin, y: y + margin, width: width - 2 * margin, height: height - 2 * margin };
}
