// A measurement of taskfit, with what it takes to compare it with another commit's.

/** The ids of the workers chosen, with null for none. */
export type Picks = (string | null)[];

export interface Figure {
  /** The median of the samples, or null for what this commit cannot do. */
  value: number | null;
  /** One for each round. */
  samples: number[];
  /** Whether more is better. */
  isRate?: boolean;
  /** The first picks, where every commit must make the same. */
  picks?: Picks;
  /** The heading of another figure in its row. It is compared with the earlier commit's figure there too. */
  versus?: string;
}

/** Also for a figure that went through JSON. */
export function isFigure(cell: unknown): cell is Figure {
  return typeof cell === "object" && cell !== null;
}

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))] ?? Number.NaN;
}

export function median(values: readonly number[]): number {
  return quantile(values, 0.5);
}

/** A time or a size. */
export function costOf(samples: number[]): Figure {
  return { value: samples.length > 0 ? median(samples) : null, samples };
}

/** For what is measured once. Undefined is what this commit cannot do. */
export function singleCost(sample: number | undefined): Figure {
  return costOf(sample === undefined ? [] : [sample]);
}

export function rateOf(samples: number[]): Figure {
  return { ...costOf(samples), isRate: true };
}

export function dividedBy(figure: Figure, divisor: number): Figure {
  return { ...figure, ...costOf(figure.samples.map((sample) => sample / divisor)) };
}

export function ratioOf(numerator: Figure, denominator: Figure): number | null {
  return numerator.value === null || denominator.value === null ? null : numerator.value / denominator.value;
}
