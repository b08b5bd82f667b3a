// Many tasks share a dataset, which is a label and is never used up. The CPUs beside it are.

import { Engine } from "taskfit";
import { parseResources, toSelector } from "taskfit/ray";

const engine = new Engine();
engine.addWorker({ id: "plain", resources: parseResources("{'CPU': 4}") });
engine.addWorker({ id: "has-data", resources: parseResources("{'CPU': 4}"), labels: { dataset: "imagenet" } });

const task = { resources: { CPU: 1 }, selector: toSelector({ dataset: "in(imagenet,coco)" }) };
const placed = engine.placeAll([task, task, task, task]);
console.log(placed.map(({ worker }) => worker).join(" ")); // => has-data has-data has-data has-data

// A fifth waits for a CPU there, and does not go to the idle worker.
console.log(engine.place(task)); // => null
engine.release(placed[0].lease);
console.log(engine.place(task).worker); // => has-data
