// These suites share a control plane, with the controllers that they need.

import { describe } from "vitest";
import { useScene } from "./kubernetes/scene.js";
import { gangTests } from "./kubernetes/suites/gangs.js";
import { nonsenseTests } from "./kubernetes/suites/nonsense.js";
import { preemptionTests } from "./kubernetes/suites/preemption.js";
import { starvationTests } from "./kubernetes/suites/starvation.js";
import { volumeTests } from "./kubernetes/suites/volumes.js";

const scene = useScene(["persistentvolume-binder", "ephemeral-volume", "disruption", "replicaset"]);

describe("volumes", () => volumeTests(scene));
describe("gangs", () => gangTests(scene));
describe("preemption", () => preemptionTests(scene));
describe("kept room", () => starvationTests(scene));
describe("what makes no sense", () => nonsenseTests(scene));
