import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { answer, type Service } from "./json-rpc.js";
import { type Line, LineSplitter } from "./lines.js";

const WRITE_SIZE = 2 ** 16;

/** Requests that arrived together are answered in few writes. */
function* answerAll(service: Service, lines: Iterable<Line>): Generator<string> {
  let unsent = "";
  for (const line of lines) {
    for (const piece of answer(service, line)) {
      unsent += piece;
      if (unsent.length < WRITE_SIZE) continue;
      yield unsent;
      unsent = "";
    }
  }
  if (unsent !== "") yield unsent;
}

/** Answers each line of the input, in order, until it ends. While the output is full, nothing is read or run. */
export function serveLines(service: Service, input: AsyncIterable<Buffer>, output: Writable): Promise<void> {
  async function* answers(): AsyncGenerator<string> {
    const splitter = new LineSplitter(service.maxLine);
    for await (const chunk of input) yield* answerAll(service, splitter.push(chunk));
    yield* answerAll(service, [splitter.take()]);
  }
  return pipeline(answers, output);
}
