import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LineSplitter } from "../../../apps/serve/lines.js";
import { serveLines } from "../../../apps/serve/server.js";
import { lineOf, request, SERVE, success } from "./client.js";

describe("the streams", () => {
  it("are cut into the same lines wherever the chunks end", () => {
    const chunks = fc.array(fc.string({ unit: fc.constantFrom("a", "b", "c", "\n") }));
    const property = fc.property(chunks, (texts) => {
      const splitter = new LineSplitter(4);
      const lines = [...texts.flatMap((text) => [...splitter.push(Buffer.from(text))]), splitter.take()];
      const whole = texts.join("").split("\n");
      expect(lines).toEqual(whole.map((line) => (line.length > 4 ? line.length : Buffer.from(line))));
    });
    fc.assert(property, { seed: 1 });
  });

  it("stop, even within a batch, while the client does not read", async () => {
    let calls = 0;
    const methods = new Map([["next", () => String(++calls).padEnd(1000)]]);
    const batch = Buffer.from(`${lineOf(Array(1000).fill(request(1, "next")))}\n`);
    const output = new Writable({ write: (_chunk, _encoding, done) => done() });
    output.cork();
    const served = serveLines({ methods, maxLine: 1e6, warn() {} }, Readable.from([batch, batch]), output);
    for (let turn = 0; turn < 50; turn++) await setImmediate();
    expect(calls).toBeGreaterThan(0);
    expect(calls).toBeLessThan(100);
    output.uncork();
    await served;
    expect(calls).toBe(2000);
  });

  it("answer at once, skip a line longer than any string, and end quietly when the client leaves", async () => {
    const server = spawn(process.execPath, SERVE);
    const errors = server.stderr.toArray();
    const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
    async function ask(text) {
      server.stdin.write(`${text}\n`);
      return JSON.parse((await lines.next()).value);
    }
    const mebibyte = Buffer.alloc(2 ** 20, "x");
    for (let sent = 0; sent < 600; sent++) if (!server.stdin.write(mebibyte)) await once(server.stdin, "drain");
    expect((await ask("")).error.message).toContain("600MiB is past the limit of 64MiB");
    expect(await ask(lineOf(request(1, "parseQuantity", "1Ki")))).toEqual(success(1, 1024));
    await once(server.stdout.destroy(), "close");
    server.stdin.write(`${lineOf(request(2, "workers"))}\n`);
    expect(await once(server, "exit")).toEqual([0, null]);
    expect(await errors).toEqual([]);
  });
});
