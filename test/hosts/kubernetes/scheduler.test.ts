// The scheduling loop, on a clock that the test controls.

import { setImmediate } from "node:timers/promises";
import { afterEach, it, vi } from "vitest";
import { node, pod } from "./objects.js";
import { start } from "./stand-in.js";

afterEach(() => vi.restoreAllMocks());

it("pods that fit nowhere keep no other from its turn, however often the cluster changes", async () => {
  // A batch then has time for only a few decisions.
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => (now += 20));
  vi.spyOn(console, "error").mockImplementation(() => {});
  const large = Array.from({ length: 50 }, (_, index) => pod(`large-${index}`, { cpu: "5" }));
  const { send, untilWritten } = start({ nodes: [node("only")], pods: [...large, pod("small", { cpu: "1" })] });
  const relabel = (turn) => send("nodes", "MODIFIED", node("only", {}, { labels: { turn: String(turn) } }));
  await untilWritten("small/binding", relabel);
  await untilWritten("large-49/status", relabel);

  // A change that comes in the middle of a round is not lost on the pods that have had their turn.
  relabel("last");
  for (let turn = 0; turn < 3; turn++) await setImmediate();
  send("nodes", "ADDED", node("roomy", { cpu: "250" }));
  for (const { metadata } of large) await untilWritten(`${metadata.name}/binding`);
});
