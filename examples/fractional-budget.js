// Three shares of 0.19 fill a budget of 0.57 exactly. In doubles, the third would be refused.

import { FixedResourceManager } from "taskfit/ray";

const manager = new FixedResourceManager({ CPU: 8, GPU: 0.57 });
const trial = { bundles: [{ CPU: 1, GPU: 0.19 }] };
manager.requestResources(trial);

const leases = [];
while (manager.hasResourcesReady(trial)) leases.push(manager.acquireResources(trial));
console.log(leases.length, manager.availableResources()); // => 3 { CPU: 5, GPU: 0 }
console.log(manager.annotate(leases[0], 1)); // => [ { numCpus: 1, numGpus: 0.19, memory: 0, resources: {} } ]

manager.freeResources(leases.pop());
console.log(manager.availableResources()); // => { CPU: 6, GPU: 0.19 }
