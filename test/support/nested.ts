// Places within nested objects and lists. A path has numbers for positions in lists.

export const isNested = (value) => Array.isArray(value) || value?.constructor === Object;

/** Of the value itself, and of everything in it. */
export function pathsIn(value) {
  if (!isNested(value)) return [[]];
  const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  return [[], ...keys.flatMap((key) => pathsIn(value[key]).map((path) => [key, ...path]))];
}

export const valueAt = (value, path) => path.reduce((part, key) => part[key], value);

/** A copy with one part replaced. */
export function replaced(value, [key, ...rest], replacement) {
  if (key === undefined) return replacement;
  const inner = replaced(value[key], rest, replacement);
  return Array.isArray(value) ? value.with(key, inner) : { ...value, [key]: inner };
}
