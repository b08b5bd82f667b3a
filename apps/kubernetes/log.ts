/** One line on standard error. Part of it may be the API server's text, so nothing in it can act on a terminal. */
export function log(message: string): void {
  console.error(`${new Date().toISOString()} ${message.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/gu, " ")}`);
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.message || ((error as NodeJS.ErrnoException).code ?? error.name);
}
