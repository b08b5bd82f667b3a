/** Sets an entry whose name is the user's. Plain assignment would take `__proto__` for the prototype. */
export function setEntry<T>(record: Record<string, T>, name: string, value: T): void {
  if (name === "__proto__")
    Object.defineProperty(record, name, { value, enumerable: true, writable: true, configurable: true });
  else record[name] = value;
}
