import type { Columns } from "./columns.js";

let versions = 0;

/**
 * Makes a function of `task` and `row` in which each array is a constant of the closure: read from a list or a field,
 * the same loop is two to three times slower. For resource r, the body has `want${r}`, `reach${r}` and `free${r}`.
 */
export function compile<Row, Result>(
  columns: Columns,
  constants: Record<string, Float64Array>,
  body: string,
): (task: number, row: Row) => Result {
  const each = (make: (r: number) => string): string => columns.names.map((_, r) => make(r)).join(", ");
  const source = `
    const { ${Object.keys(constants)} } = constants;
    const { requests, reach: [${each((r) => `reach${r}`)}], free: [${each((r) => `free${r}`)}] } = columns;
    return (task, row) => {
      const ${each((r) => `want${r} = requests[task * ${columns.names.length} + ${r}]`)};
      ${body}
    };
    // Version ${++versions}: identical sources would share their compiled code, and lose the constants.`;
  return new Function("columns", "constants", source)(columns, constants);
}
