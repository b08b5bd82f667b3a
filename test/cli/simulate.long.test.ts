// It runs on the real trace if TASKFIT_DATA names a folder that holds openb/, and otherwise on a generated one.

import { it } from "vitest";
import { temporaryFolder } from "../support/programs.js";
import { checkReplay, generatedFiles, openbFiles } from "./openb-replay.js";

const folder = temporaryFolder();
const data = process.env.TASKFIT_DATA;

it("taskfit simulate holds each openb pod from its creation to its deletion", () => {
  checkReplay(folder, data ? openbFiles(data) : generatedFiles(1));
});
