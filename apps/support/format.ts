// Figures and tables, as people read them.

const BINARY_UNITS = ["Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_UNITS = ["M", "G", "T", "P", "E"];
const TIME_UNITS: readonly (readonly [name: string, seconds: number])[] = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
];

/** Rounded, with commas between the thousands. `toLocaleString` would load megabytes of locale data. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/(\d)(?=(?:\d{3})+$)/g, "$1,");
}

export function plural(count: number, thing: string): string {
  return `${formatCount(count)} ${thing}${count === 1 ? "" : "s"}`;
}

/** Drops the error that sums of fractions gather, so that 60.400000000000006 is 60.4 and equal figures round alike. */
export function withoutNoise(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(12));
}

export function formatPercent(share: number, decimals = 1): string {
  const scale = 10 ** decimals;
  return `${(Math.round(withoutNoise(share * 100 * scale)) / scale).toFixed(decimals)}%`;
}

/** "a, b and c". If `total` says that there are more than these, "a, b and 3 more". */
export function formatList(items: readonly string[], total = items.length): string {
  const all = total > items.length ? [...items, `${formatCount(total - items.length)} more`] : items;
  return all.length > 1 ? `${all.slice(0, -1).join(", ")} and ${all.at(-1)}` : all.join("");
}

/** With commas, and at most this many decimals. A number under 1 gets `decimals + 2` significant digits instead. */
export function formatNumber(value: number, decimals = 2): string {
  if (Math.abs(value) < 1) return String(Number(value.toPrecision(decimals + 2)));
  const [whole, fraction] = String(Number(withoutNoise(value).toFixed(decimals))).split(".");
  return formatCount(Number(whole)) + (fraction ? `.${fraction}` : "");
}

/** A large amount gets a suffix: a binary one, unless `like` is a round decimal number. */
export function formatAmount(amount: number, like = amount): string {
  if (!Number.isFinite(amount)) return "unlimited";
  const isDecimal = like % 1e6 === 0 && like % 2 ** 20 !== 0;
  const [base, units] = isDecimal || like % 1024 !== 0 ? [1000, DECIMAL_UNITS] : [1024, BINARY_UNITS];
  const step = units.findLastIndex((_, index) => amount >= base ** (index + 2));
  return step < 0 ? formatNumber(amount) : formatNumber(amount / base ** (step + 2)) + units[step];
}

/** "500MB", "64MiB" or "4,096 bytes" */
export function formatBytes(bytes: number): string {
  const amount = formatAmount(bytes);
  return /\d$/.test(amount) ? plural(bytes, "byte") : `${amount}B`;
}

/** "GPU:0 1; NIC:3" */
export function formatDevices(devices: Readonly<Record<string, readonly number[]>>): string {
  const parts = Object.entries(devices).map(([name, numbers]) => `${name}:${numbers.join(" ")}`);
  return parts.join("; ");
}

export function timeUnitOf(seconds: number): (typeof TIME_UNITS)[number] {
  return TIME_UNITS.find(([, each]) => seconds >= 2 * each) ?? ["s", 1];
}

export function formatDuration(seconds: number): string {
  const [name, size] = timeUnitOf(seconds);
  return `${formatNumber(seconds / size, seconds < 1 ? 0 : 1)} ${name}`;
}

/** The first `leftColumns` columns are flush left, and the others flush right. */
export function formatTable(
  rows: readonly (readonly string[])[],
  leftColumns = 1,
  widthOf: (cell: string) => number = (cell) => cell.length,
): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((width, row) => Math.max(width, widthOf(row[column] ?? "")), 0),
  );
  const pad = (cell: string, column: number): string => {
    const padding = " ".repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
    return column < leftColumns ? cell + padding : padding + cell;
  };
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
