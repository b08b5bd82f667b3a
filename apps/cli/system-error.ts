import { getSystemErrorMap } from "node:util";
import { inputError } from "../files/errors.js";

/** Turns an error from the operating system into one for the user. Any other error is returned unchanged. */
export function fromSystemError(failure: string, error: unknown): unknown {
  const { errno } = error as NodeJS.ErrnoException;
  if (errno === undefined) return error;
  const reason = getSystemErrorMap().get(errno)?.[1].replace("illegal operation on a directory", "it is a folder");
  return inputError(`${failure}: ${reason ?? `error ${errno}`}`);
}
