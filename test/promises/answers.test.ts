import { describe, expect, test } from "vitest";
import { fixture, RELEASES } from "./releases.js";
import { firstBrokenCall } from "./replay.js";
import { readTranscripts } from "./transcript.js";

function testTranscripts(file: string): void {
  for (const transcript of readTranscripts(file)) {
    test(transcript.title, async () => {
      const broken = await firstBrokenCall(transcript);
      if (broken) expect.fail(broken);
    });
  }
}

describe.each(RELEASES)("release %s", (release) => {
  describe("calls get its answers", () => testTranscripts(fixture(release, "calls.json.br")));
  describe("its snapshots open whole", () => testTranscripts(fixture(release, "snapshots.json.br")));
});
