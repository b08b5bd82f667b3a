/** What is left of a name without its letter case, spaces, hyphens and underscores. */
export function fold(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]+/g, "");
}
