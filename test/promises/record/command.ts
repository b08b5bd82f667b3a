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
  "running.csv": "id,CPU,GPU,tolerations,worker\nweb,3,,,cpu-1\napi,2,,,cpu-2\nmodel,1,0.5,gpu,gpu\nbatch,7,,,\n",
  "machines.csv": "VM,cores,RAM,owner\nlarge,8,32768,Ada\n",
  "jobs.csv": "job,threads,notes\nfirst,6,urgent\nsecond,6,can wait\n",
  "sinfo.txt": "NODELIST CPUS MEMORY\nn[1-2] 8 32768\n",
  "sacct.txt": "JobID|ReqCPUS|ReqMem|NNodes|Elapsed\n1|6|4G|1|00:10:00\n2|4|64G|1|01:00:00\n",
  "types.csv": "id,cost,max,CPU,memory,GPU,taints\nsmall,0.5,,4,16Gi,,\ngpu,9,4,16,64Gi,2 devices,gpu\n",
};

const RUNS: [line: string, isExact?: boolean][] = [
  ["place workers.csv tasks.csv --json", true],
  ["place workers.csv tasks.json --json --policy least-loaded", true],
  ["place workers.csv tasks.csv --json --policy min-fragmentation --optimize --repack"],
  ["place workers.csv tasks.csv --csv"],
  ["place workers.csv missing.csv"],
  ["simulate workers.csv tasks.csv --json --policy first-fit,cost-fit --html report.html"],
  ["simulate workers.csv tasks.csv --json --policy best-fit --order shortest --patience 2 --preempt"],
  ["plan types.csv tasks.csv --json"],
  ["place machines.csv jobs.csv --json --worker-columns id=VM,CPU=cores --task-columns id=job,CPU=threads", true],
  ["place sinfo.txt sacct.txt --json", true],
  ["rebalance workers.csv running.csv --json --goal drain --workers cpu-1"],
  ["rebalance workers.csv running.csv --json --goal fit"],
  ["rebalance workers.csv running.csv --json --goal consolidate --max-moves 1"],
  ["rebalance workers.csv running.csv --json --goal balance"],
  ["rebalance workers.csv running.csv --goal drain --workers gone"],
];

export function recordCommand(checkout: string): CommandRecord {
  const runs = RUNS.map(([line, isExact]): Run => ({ args: line.split(" "), isExact }));
  return { files: FILES, runs: runs.map((run) => ({ ...run, facts: factsOfRun(checkout, FILES, run) })) };
}
