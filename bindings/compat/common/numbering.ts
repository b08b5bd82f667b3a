/** Gives each name in use a small number, so that wasm need never see the text. A name goes with its last user. */
export class Numbering {
  readonly #entries = new Map<string, { readonly number: number; users: number }>();
  readonly #unused: number[] = [];

  find(name: string): number | undefined {
    return this.#entries.get(name)?.number;
  }

  retain(name: string): number {
    let entry = this.#entries.get(name);
    if (!entry) {
      entry = { number: this.#unused.pop() ?? this.#entries.size, users: 0 };
      this.#entries.set(name, entry);
    }
    entry.users++;
    return entry.number;
  }

  release(name: string): void {
    const entry = this.#entries.get(name);
    if (!entry || --entry.users > 0) return;
    this.#entries.delete(name);
    this.#unused.push(entry.number);
  }
}
