// Small models are scattered over three machines, so a job that needs a whole one cannot start. Moving a few frees two.

import { Engine } from "taskfit";

const engine = new Engine({ policy: "least-loaded" });
for (const id of ["a", "b", "c"]) engine.addWorker({ id, resources: { GPU: { devices: 4 } } });
for (let model = 1; model <= 6; model++) engine.place({ id: `model-${model}`, resources: { GPU: 0.5 }, movable: true });

const training = { id: "training", resources: { GPU: 4 } };
console.log(engine.place(training)); // => null

const { moves, emptied } = engine.planMoves({ goal: "consolidate" });
console.log(`${moves.length} moves empty ${emptied.length} machines`); // => 4 moves empty 2 machines

// Start each model on its new worker, then stop the old copy and record the move.
for (const { lease, to, devices } of moves) engine.move(lease, to, devices);
console.log(emptied.includes(engine.place(training).worker)); // => true
