// Where sketches are kept. A sketch is a worker's figures as f32, in columns, so that a task can be tried on four at once.
//
// They are sorted into bands by how large a request for the focus they can take, so a search skips those that are too full.

import { Worker } from "../../../ledger/worker";
import { workers } from "../../../ledger/workers";
import { Demand } from "../../../model/demand";
import { allocateZeroed, CACHE_LINE } from "../../../support/heap";
import { lesser } from "./extremes";
import { forecast } from "./forecast";
import { MAX_TRACKED, STEPS } from "./history";
import { WorkerFigures } from "./score";

const MAX_REQUESTS = 16;
/** So many supports always have figures, infinite if the forecast has fewer. */
export const LEAST_SUPPORTS = 2;

/** Amounts are in steps, but for `Reach` and `LargestGap`. */
export enum Figure {
  Worker = 0,
  Order = 1,
  /** The bits of its labels that have prices. */
  Labels = 2,
  /** The largest plain quantity of the focus that fits, or -1. */
  Reach = 3,
  /** What is free of the focus, less the leftover. */
  Usable = 4,
  /** The waste beyond the leftover. */
  Stranded = 5,
  Price = 6,
  /** The most by which the leftover can fall: for any request, and for each whole device that is taken. */
  Relief = 7,
  WholeRelief = 8,
  /** A share that is larger than this amount fits only on untouched devices. */
  LargestGap = 9,
  /** How much of the focus the first support lets tasks use. The other supports follow. */
  Supported = 10,
}

/** The relief for the first of the recent requests, where a search has worked it out. The other requests follow. */
export const REQUEST_RELIEF = Figure.Supported + MAX_TRACKED;
export const FIGURES = REQUEST_RELIEF + MAX_REQUESTS;

/** The first is for workers that are full, and the last for those with more than STEPS steps of reach. */
const BANDS = 6;
const STEPS_PER_BAND: f64 = STEPS / (BANDS - 2);
export const SKETCHES_PER_PAGE = 32;
const COLUMN_BYTES: usize = SKETCHES_PER_PAGE * sizeof<f32>();

/** A place in the first column of a page. */
@unmanaged
export class Sketch {
  worker: Worker;

  /** @inline */
  ahead(count: i32): Sketch {
    return changetype<Sketch>(changetype<usize>(this) + <usize>count * sizeof<f32>());
  }

  /** A figure of this sketch and of the next three. @inline */
  four(figure: i32): v128 {
    return v128.load(changetype<usize>(this) + <usize>figure * COLUMN_BYTES);
  }

  /** @inline */
  setFour(figure: i32, values: v128): void {
    v128.store(changetype<usize>(this) + <usize>figure * COLUMN_BYTES, values);
  }

  /** @inline */
  bits(figure: i32): u32 {
    return load<u32>(changetype<usize>(this) + <usize>figure * COLUMN_BYTES);
  }

  /** @inline */
  setBits(figure: i32, bits: u32): void {
    store<u32>(changetype<usize>(this) + <usize>figure * COLUMN_BYTES, bits);
  }

  /** @inline */
  set(figure: i32, value: f32): void {
    this.setBits(figure, reinterpret<u32>(value));
  }

  /** No task fits it, until it is drawn again. */
  close(): void {
    this.set(Figure.Reach, -Infinity);
  }

  copyFrom(other: Sketch): void {
    for (let figure = 0; figure < Figure.Supported + max(forecast.supportCount, LEAST_SUPPORTS); figure++)
      this.setBits(figure, other.bits(figure));
    for (let i = 0; i < requestCount; i++) this.setBits(REQUEST_RELIEF + i, other.bits(REQUEST_RELIEF + i));
  }
}

/** Its columns follow the first cache line. The places that are not in use are closed. */
@unmanaged
export class Page {
  /** Its neighbours in its band. Spare pages are linked by `next`. */
  next: Page | null;
  previous: Page | null;
  band: i32;
  count: i32;

  /** @inline */
  at(position: i32): Sketch {
    return changetype<Sketch>(changetype<usize>(this) + <usize>CACHE_LINE).ahead(position);
  }
}

const PAGE_BYTES = <usize>CACHE_LINE + <usize>FIGURES * COLUMN_BYTES;

/** A list of pages, of which only the last may have room. */
@unmanaged
class Band {
  first: Page | null;
  last: Page | null;

  append(): Sketch {
    const last = this.last;
    const page = last && last.count < SKETCHES_PER_PAGE ? last : this.addPage();
    return page.at(page.count++);
  }

  /** Fills the gap with the last sketch. */
  remove(gap: Sketch): void {
    const page = changetype<Page>(this.last);
    const last = page.at(--page.count);
    gap.copyFrom(last);
    gap.worker.policyStorage<WorkerFigures>().sketch = changetype<usize>(gap);
    last.close();
    if (page.count === 0) this.dropPage(page);
  }

  private addPage(): Page {
    const last = this.last;
    const page = takeSpare();
    page.band = <i32>((changetype<usize>(this) - bands) / offsetof<Band>());
    page.next = null;
    page.previous = last;
    if (last) last.next = page;
    else this.first = page;
    this.last = page;
    return page;
  }

  private dropPage(last: Page): void {
    const previous = last.previous;
    if (previous) previous.next = null;
    else this.first = null;
    this.last = previous;
    keepSpare(last);
  }
}

const bands = memory.data(BANDS * offsetof<Band>(), 8);
let sparePages: Page | null = null;
let pageCount = 0;

/** The demands for the focus that have a column: the first to come since the last forecast. */
const requests = memory.data(MAX_REQUESTS * offsetof<Demand>(), 8);
export let requestCount = 0;

/** @inline */
export function bandOf(reach: i64): i32 {
  return <i32>lesser(ceil(<f64>max(reach, 0) * forecast.stepsPerUnit * (1 / STEPS_PER_BAND)), BANDS - 1);
}

/** @inline */
function bandAt(band: i32): Band {
  return changetype<Band>(bands + <usize>band * offsetof<Band>());
}

function firstPageFrom(first: i32): Page | null {
  for (let band = first; band < BANDS; band++) {
    if (bandAt(band).first) return bandAt(band).first;
  }
  return null;
}

/** The first of the pages that may have a worker with this reach. */
export function firstPage(reach: i64): Page | null {
  return firstPageFrom(bandOf(reach));
}

/** @inline */
export function nextPage(page: Page): Page | null {
  return page.next ? page.next : firstPageFrom(page.band + 1);
}

function keepSpare(page: Page): void {
  page.next = sparePages;
  sparePages = page;
}

function takeSpare(): Page {
  const page = changetype<Page>(assert(sparePages));
  sparePages = page.next;
  return page;
}

/** There are then enough pages for one more worker, however the workers fall into bands. */
export function makeRoomForSketch(): void {
  const count = workers.length + 1;
  while (pageCount < min(count, count / SKETCHES_PER_PAGE + BANDS)) {
    const page = changetype<Page>(allocateZeroed(PAGE_BYTES));
    for (let i = 0; i < SKETCHES_PER_PAGE; i++) page.at(i).close();
    keepSpare(page);
    pageCount++;
  }
}

export function removeSketch(worker: Worker): void {
  const figures = worker.policyStorage<WorkerFigures>();
  if (figures.sketch) bandAt(figures.band).remove(changetype<Sketch>(figures.sketch));
}

/** The worker's place in a band, which the caller must fill in. @inline */
export function placeInBand(worker: Worker, band: i32): Sketch {
  const figures = worker.policyStorage<WorkerFigures>();
  if (!figures.sketch || figures.band !== band) {
    removeSketch(worker);
    figures.sketch = changetype<usize>(bandAt(band).append());
    figures.band = band;
  }
  return changetype<Sketch>(figures.sketch);
}

function requestAt(index: i32): Demand {
  return changetype<Demand>(requests + <usize>index * offsetof<Demand>());
}

/** Gaps that are too small for a share hold much of the leftover, and it relieves none of them. @inline */
function firstReliefs(sketch: Sketch, demand: Demand): v128 {
  const resource = demand.resource;
  const maySpanSeveral = demand.devices > 1 || (demand.amount > resource.unit && resource.unitDeviceHolders > 0);
  if (maySpanSeveral) return sketch.four(Figure.Relief);
  const fitsNoGap = f32x4.lt(sketch.four(Figure.LargestGap), f32x4.splat(<f32>demand.amount));
  return v128.bitselect(sketch.four(Figure.WholeRelief), sketch.four(Figure.Relief), fitsNoGap);
}

function addRequest(demand: Demand): Figure {
  const column = REQUEST_RELIEF + requestCount;
  requestAt(requestCount).amount = demand.amount;
  requestAt(requestCount).devices = demand.devices;
  requestCount++;
  let page = firstPage(demand.amount);
  while (page) {
    for (let i = 0; i < page.count; i += 4) page.at(i).setFour(column, firstReliefs(page.at(i), demand));
    page = nextPage(page);
  }
  return column;
}

/** The column that holds a demand's relief, made now if need be. It is `Relief` itself once there is no room for more. */
export function reliefFor(demand: Demand): Figure {
  for (let i = 0; i < requestCount; i++) {
    if (requestAt(i).amount === demand.amount && requestAt(i).devices === demand.devices) return REQUEST_RELIEF + i;
  }
  return requestCount < MAX_REQUESTS ? addRequest(demand) : Figure.Relief;
}

export function forgetRequests(): void {
  requestCount = 0;
}
