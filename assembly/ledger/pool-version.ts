/** Rises whenever a worker is added, changed or removed. Caches of anything that depends on the pool go by it. */
export let poolVersion: u32 = 0;

export function notePoolChanged(): void {
  poolVersion++;
}
