// The manual's rules for one worker and one task, written for clarity alone. Amounts are BigInts of 1e-5.

export const ONE = 100_000n;

const unitsByValue = new Map([[Infinity, Infinity]]);

/** For numbers of at most five decimals. Infinity stays a number, which BigInts can be compared with. */
export function units(value) {
  if (!unitsByValue.has(value)) unitsByValue.set(value, BigInt(value.toFixed(5).replace(".", "")));
  return unitsByValue.get(value);
}

export function number(amount) {
  const isExactDouble = Math.abs(Number(amount)) <= Number.MAX_SAFE_INTEGER || amount === Infinity;
  return isExactDouble ? Number(amount) / 1e5 : Number(`${amount}e-5`);
}

export const listOf = (oneOrMany) => (Array.isArray(oneOrMany) ? oneOrMany : [oneOrMany]);

export function sum(values, zero = 0n) {
  return values.reduce((total, value) => total + value, zero);
}

/** A worker's resource as a list of bins: one for a plain amount, one for each device. */
export function stockOf(amount) {
  if (typeof amount !== "object") return { isDevices: false, sizes: [units(amount)] };
  if (amount.devices === 0 || amount.size === 0) return stockOf(0);
  return { isDevices: true, sizes: (amount.sizes ?? Array(amount.devices).fill(amount.size ?? 1)).map(units) };
}

export function capacityOf({ sizes }) {
  return sizes[0] === Infinity ? Infinity : sum(sizes);
}

/** What is free in each bin, given what is used of each. */
export function freeIn({ sizes }, used = []) {
  return sizes.map((size, bin) => (size === Infinity ? size : size - (used[bin] ?? 0n)));
}

export const NOTHING = stockOf(0);

export const stockOn = (worker, name) => worker.stocks.get(name) ?? NOTHING;
export const freeOn = (worker, name) => freeIn(stockOn(worker, name), worker.used.get(name));

/** The entries of a task's resources that ask for something. */
export function demandsOf(resources = {}) {
  return Object.entries(resources).filter(([, amount]) => amount !== 0 && amount.devices !== 0 && amount.size !== 0);
}

/** A demand as a number of bins, and the part that it would take of each. A bin of the wrong size has no part. */
export function shapeOf(amount, { isDevices, sizes }) {
  const shares = (count, each) => ({ count, parts: sizes.map((size) => (each <= size ? each : undefined)) });
  if (typeof amount === "object") {
    if (!isDevices) return { count: amount.devices, parts: [] };
    if (amount.size !== undefined) return shares(amount.devices, units(amount.size));
    return { count: amount.devices, parts: sizes.map((size) => size || undefined), isWhole: true };
  }
  if (!isDevices) return { count: 1, parts: [units(amount)] };
  const ones = sizes.map((size) => (size === ONE ? ONE : undefined));
  const takesOnes = amount > 1 && Number.isInteger(amount) && amount <= ones.filter(Boolean).length;
  return takesOnes ? { count: amount, parts: ones } : shares(1, units(amount));
}

export const partsOn = (shape, bins) => new Map(bins.map((bin) => [bin, shape.parts[bin]]));

/** Bin numbers, least free first. */
export function byFullness(free) {
  return free.map((_, bin) => bin).sort((a, b) => Number(free[a] > free[b]) - Number(free[a] < free[b]) || a - b);
}

/** What a demand takes from each bin, or null if it does not fit. */
export function cut(amount, stock, free) {
  const shape = shapeOf(amount, stock);
  const roomy = byFullness(free).filter((bin) => free[bin] >= shape.parts[bin]);
  return roomy.length < shape.count ? null : partsOn(shape, roomy.slice(0, shape.count));
}

const isAmong = (label, values) => label !== undefined && listOf(values).some((value) => String(value) === label);
export const numberIn = (label) => (/^-?\d+(\.\d+)?$/.test(label) ? Number(label) : Number.NaN);

const OPERATORS = {
  not: (label, values) => !isAmong(label, values),
  exists: (label, wanted) => wanted === (label !== undefined),
  gt: (label, bound) => numberIn(label) > bound,
  gte: (label, bound) => numberIn(label) >= bound,
  lt: (label, bound) => numberIn(label) < bound,
  lte: (label, bound) => numberIn(label) <= bound,
};

function meets(condition, label) {
  if (typeof condition !== "object" || Array.isArray(condition)) return isAmong(label, condition);
  return Object.keys(condition).every((operator) => OPERATORS[operator](label, condition[operator]));
}

export function failedKey(term, labels) {
  return Object.keys(term).find((key) => !meets(term[key], labels[key]));
}

export function selects(selector, labels) {
  return selector === undefined || listOf(selector).some((term) => failedKey(term, labels) === undefined);
}

export function untolerated(tolerations = [], taints) {
  const tolerates = (taint) =>
    tolerations.some((entry) => (entry.prefix === undefined ? entry === taint : taint.startsWith(entry.prefix)));
  return taints.find((taint) => !tolerates(taint));
}
