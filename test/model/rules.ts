// The manual's rules for one worker and one task, written for clarity alone. Amounts are BigInts of 1e-5.

export const ONE = 100_000n;

/** For numbers of at most five decimals. Infinity stays a number, which BigInts can be compared with. */
export function units(value) {
  return value === Infinity ? value : BigInt(value.toFixed(5).replace(".", ""));
}

export function number(amount) {
  return amount === Infinity ? amount : Number(`${amount}e-5`);
}

export function sum(values, zero = 0n) {
  return values.reduce((total, value) => total + value, zero);
}

/** A worker's resource as a list of bins: one for a plain amount, one for each device. */
export function stockOf(amount) {
  if (typeof amount !== "object") return { isDevices: false, size: units(amount), bins: 1 };
  const size = units(amount.size ?? 1);
  return amount.devices && size ? { isDevices: true, size, bins: amount.devices } : stockOf(0);
}

export function capacityOf(stock) {
  return stock.size === Infinity ? Infinity : stock.size * BigInt(stock.bins);
}

/** What is free in each bin, given what is used of each. */
export function freeIn(stock, used = []) {
  return Array.from({ length: stock.bins }, (_, bin) =>
    stock.size === Infinity ? Infinity : stock.size - (used[bin] ?? 0n),
  );
}

export const stockOn = (worker, name) => worker.stocks.get(name) ?? stockOf(0);
export const freeOn = (worker, name) => freeIn(stockOn(worker, name), worker.used.get(name));

/** The entries of a task's resources that ask for something. */
export function demandsOf(resources = {}) {
  return Object.entries(resources).filter(([, amount]) => amount !== 0 && amount.devices !== 0 && amount.size !== 0);
}

/** A demand as so much from each of so many bins, or null if it can never be cut that way. */
export function shapeOf(amount, stock) {
  if (typeof amount === "object") {
    const each = amount.size === undefined ? stock.size : units(amount.size);
    return stock.isDevices && each <= stock.size ? { count: amount.devices, each } : null;
  }
  const wanted = units(amount);
  if (!stock.isDevices || wanted <= stock.size) return { count: 1, each: wanted };
  return stock.size === ONE && Number.isInteger(amount) ? { count: amount, each: ONE } : null;
}

/** Bin numbers, least free first. */
export function byFullness(free) {
  return [...free.keys()].sort((a, b) => Number(free[a] > free[b]) - Number(free[a] < free[b]) || a - b);
}

/** What a demand takes from each bin, or null if it does not fit. */
export function cut(amount, stock, free) {
  const shape = shapeOf(amount, stock);
  const roomy = shape ? byFullness(free).filter((bin) => free[bin] >= shape.each) : [];
  if (!shape || roomy.length < shape.count) return null;
  return new Map(roomy.slice(0, shape.count).map((bin) => [bin, shape.each]));
}

function meets(condition, label) {
  const isAmong = (values) => label !== undefined && [values].flat().some((value) => String(value) === label);
  if (typeof condition !== "object" || Array.isArray(condition)) return isAmong(condition);
  const value = /^-?\d+(\.\d+)?$/.test(label) ? Number(label) : Number.NaN;
  const tests = {
    not: (values) => !isAmong(values),
    exists: (wanted) => wanted === (label !== undefined),
    gt: (bound) => value > bound,
    gte: (bound) => value >= bound,
    lt: (bound) => value < bound,
    lte: (bound) => value <= bound,
  };
  return Object.entries(condition).every(([operator, operand]) => tests[operator](operand));
}

export function failedKey(term, labels) {
  return Object.keys(term).find((key) => !meets(term[key], labels[key]));
}

export function selects(selector, labels) {
  return selector === undefined || [selector].flat().some((term) => failedKey(term, labels) === undefined);
}

export function untolerated(tolerations = [], taints) {
  const tolerates = (taint) =>
    tolerations.some((entry) => (entry.prefix === undefined ? entry === taint : taint.startsWith(entry.prefix)));
  return taints.find((taint) => !tolerates(taint));
}
