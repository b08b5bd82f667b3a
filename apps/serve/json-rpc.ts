// JSON-RPC 2.0, as https://www.jsonrpc.org/specification has it, for methods that take positional params.
// Answers come out in pieces, and a request runs only when its first piece is asked for.

import { TaskfitError } from "taskfit";
import { fieldError, invalidField } from "../support/errors.js";
import { formatBytes } from "../support/format.js";
import { type Fields, isObject } from "../support/objects.js";
import { show } from "../support/text.js";
import type { Line } from "./lines.js";
import { writeResult } from "./values.js";

export type Method = (params: readonly unknown[]) => unknown;

export interface Service {
  methods: ReadonlyMap<string, Method>;
  /** In bytes. */
  maxLine: number;
  /** For the errors that no response can carry. */
  warn(message: string): void;
}

enum Code {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  /** A method threw a `TaskfitError` other than `invalid-input`. */
  Refused = -32000,
}

interface Failure {
  code: Code;
  message: string;
  data?: Pick<TaskfitError, "code" | "path">;
}

type Outcome = { result: unknown } | { error: Failure };

/** `id` is JSON text. */
type Response = { id: string; outcome: Outcome };

const utf8 = new TextDecoder("utf-8", { fatal: true });
const ESCAPED_QUOTE_OR_BACKSLASH = /\\["\\]/g;
const STRING_OR_NUMBER = /"[^"]*"|(-?\d[\d.eE+-]*)/g;

function failure(code: Code, error: Error): Outcome {
  const data = error instanceof TaskfitError ? { code: error.code, path: error.path } : undefined;
  return { error: { code, message: error.message, data } };
}

function isId(id: unknown): boolean {
  return id === null || typeof id === "string" || typeof id === "number";
}

/**
 * Puts every number in quotes. It first blanks the escapes in strings, because a pattern that stepped over millions of
 * them would overflow the stack.
 */
function quoteNumbers(json: string): string {
  const simplified = json.replace(ESCAPED_QUOTE_OR_BACKSLASH, "_");
  return simplified.replace(STRING_OR_NUMBER, (token, number) => (number ? `"${token}"` : token));
}

/** A line of JSON, as one request or a batch of them. */
class Message {
  readonly isBatch: boolean;
  readonly requests: readonly unknown[];
  readonly #text: string;
  #withNumbersAsText: readonly Fields[] | undefined;

  constructor(text: string) {
    const value: unknown = JSON.parse(text);
    this.#text = text;
    // An empty list is not a batch, but one invalid request.
    this.isBatch = Array.isArray(value) && value.length > 0;
    this.requests = this.isBatch ? (value as unknown[]) : [value];
  }

  /** A request's id as JSON. A number that a double may have changed, such as a 64-bit one, keeps its digits. */
  idAt(index: number): string {
    const request = this.requests[index];
    const id = isObject(request) && isId(request.id) ? request.id : null;
    if (typeof id !== "number" || Number.isSafeInteger(id)) return JSON.stringify(id);
    this.#withNumbersAsText ??= [JSON.parse(quoteNumbers(this.#text))].flat();
    return this.#withNumbersAsText[index]?.id as string;
  }
}

function findRequestError(request: unknown): Error | undefined {
  if (!isObject(request)) return invalidField(["request"], "an object, or a list of one or more", request);
  const { jsonrpc, id, method, params = [] } = request;
  if (jsonrpc !== "2.0") return invalidField(["jsonrpc"], '"2.0"', jsonrpc);
  if (id !== undefined && !isId(id)) return invalidField(["id"], "text, a number or null", id);
  if (typeof method !== "string") return invalidField(["method"], "text", method);
  if (typeof params !== "object" || params === null) return invalidField(["params"], "a list", params);
  return undefined;
}

function call({ methods, warn }: Service, { method: name, params = [] }: Fields): Outcome {
  const method = methods.get(name as string);
  if (!method)
    return failure(Code.MethodNotFound, invalidField(["method"], `one of ${[...methods.keys()].join(", ")}`, name));
  if (!Array.isArray(params)) return failure(Code.InvalidParams, invalidField(["params"], "a list, in order", params));
  try {
    return { result: method(params) };
  } catch (error) {
    if (error instanceof TaskfitError)
      return failure(error.code === "invalid-input" ? Code.InvalidParams : Code.Refused, error);
    warn(String((error as Error).stack));
    return failure(Code.InternalError, error as Error);
  }
}

/** Runs one request. A notification gets no response. */
function respond(service: Service, message: Message, index: number): Response | undefined {
  const request = message.requests[index] as Fields;
  const requestError = findRequestError(request);
  const outcome = requestError ? failure(Code.InvalidRequest, requestError) : call(service, request);
  if (requestError || request.id !== undefined) return { id: message.idAt(index), outcome };
  if ("error" in outcome) service.warn(`the notification ${show(request.method)} failed: ${outcome.error.message}`);
  return undefined;
}

function* write({ id, outcome }: Response): Generator<string> {
  yield `{"jsonrpc":"2.0","id":${id},`;
  if ("error" in outcome) {
    yield `"error":${JSON.stringify(outcome.error)}`;
  } else {
    yield '"result":';
    yield* writeResult(outcome.result);
  }
  yield "}";
}

function* answerMessage(service: Service, message: Message): Generator<string> {
  let hasAnswered = false;
  for (const index of message.requests.keys()) {
    const response = respond(service, message, index);
    if (!response) continue;
    if (message.isBatch) yield hasAnswered ? "," : "[";
    hasAnswered = true;
    yield* write(response);
  }
  if (hasAnswered) yield message.isBatch ? "]\n" : "\n";
}

/** A blank line is undefined. */
function parse(line: Line, maxLine: number): Message | Outcome | undefined {
  if (typeof line === "number") {
    const excess = `${formatBytes(line)} is past the limit of ${formatBytes(maxLine)}`;
    const problem = `${excess}; send less at once, or raise --max-line`;
    return failure(Code.InvalidRequest, fieldError(["line"], problem, "limit"));
  }
  try {
    const text = utf8.decode(line);
    return text.trim() === "" ? undefined : new Message(text);
  } catch (error) {
    const reason = (error as Error).message;
    return failure(Code.ParseError, fieldError(["line"], `expected JSON in UTF-8: ${reason}`));
  }
}

/** The line that answers a line, or nothing. */
export function* answer(service: Service, line: Line): Generator<string> {
  const parsed = parse(line, service.maxLine);
  if (parsed instanceof Message) {
    yield* answerMessage(service, parsed);
  } else if (parsed) {
    yield* write({ id: "null", outcome: parsed });
    yield "\n";
  }
}
