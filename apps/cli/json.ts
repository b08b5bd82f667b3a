function isList(value: unknown): value is Iterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.iterator in value;
}

function* listOf(entries: Iterable<unknown>): Generator<string> {
  let before = "\n";
  yield "[";
  for (const entry of entries) {
    yield before + JSON.stringify(entry);
    before = ",\n";
  }
  yield "\n]";
}

/** An object as JSON, in pieces, with a line for each entry of its lists. */
export function* jsonOf(fields: Readonly<Record<string, Iterable<unknown> | number | null>>): Generator<string> {
  let before = "{";
  for (const [name, value] of Object.entries(fields)) {
    yield `${before}${JSON.stringify(name)}:`;
    if (isList(value)) yield* listOf(value);
    else yield JSON.stringify(value);
    before = ",";
  }
  yield "}\n";
}
