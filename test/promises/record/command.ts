// The runs of the command that are recorded, and the files that they read.

import { type CommandRecord, factsOfRun, type Run } from "../command.js";

const FILES = {
  "workers.csv": "id,count,CPU,memory,GPU,labels,taints\ncpu,2,8,32Gi,,zone=a,\ngpu,1,16,64Gi,2 devices,zone=b,gpu\n",
  "tasks.csv": [
    "id,count,CPU,memory,GPU,selector,tolerations,arrival,duration",
    "web,3,3,4Gi,,zone=a,,0,1h",
    "model,3,1,1Gi,0.9,,gpu,10min,30min",
    "vast,1,1,1Ti,,,,0,60\n",
  ].join("\n"),
  "tasks.json": JSON.stringify({
    tasks: [{ id: "a", count: 2, resources: { CPU: "1500m" } }, { resources: { CPU: 7 } }],
  }),
  "types.csv": "id,cost,max,CPU,memory,GPU,taints\nsmall,0.5,,4,16Gi,,\ngpu,9,4,16,64Gi,2 devices,gpu\n",
};

const RUNS: [line: string, isExact?: boolean][] = [
  ["place workers.csv tasks.csv --json", true],
  ["place workers.csv tasks.json --json --policy least-loaded", true],
  ["place workers.csv tasks.csv --json --policy min-fragmentation --optimize --repack"],
  ["place workers.csv tasks.csv --csv"],
  ["place workers.csv missing.csv"],
  ["simulate workers.csv tasks.csv --json --policy first-fit,cost-fit --html report.html"],
  ["plan types.csv tasks.csv --json"],
];

export function recordCommand(checkout: string): CommandRecord {
  const runs = RUNS.map(([line, isExact]): Run => ({ args: line.split(" "), isExact }));
  return { files: FILES, runs: runs.map((run) => ({ ...run, facts: factsOfRun(checkout, FILES, run) })) };
}
