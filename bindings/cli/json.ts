/** An object of lists as JSON, in pieces, with a line for each entry. */
export function* jsonOf(lists: Readonly<Record<string, Iterable<unknown>>>): Generator<string> {
  let beforeList = "{";
  for (const [name, entries] of Object.entries(lists)) {
    yield `${beforeList}${JSON.stringify(name)}:[`;
    let beforeEntry = "\n";
    for (const entry of entries) {
      yield beforeEntry + JSON.stringify(entry);
      beforeEntry = ",\n";
    }
    yield "\n]";
    beforeList = ",";
  }
  yield "}\n";
}
