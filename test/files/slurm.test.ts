// The forms and defaults here are those of Slurm's manual pages: slurm.conf(5), sacct(1), sinfo(1) and scontrol(1).

import { describe, expect, it } from "vitest";
import { Hostlist } from "../../apps/files/slurm/hostlist.js";
import { GIB, place, plan, simulate, tasksIn, traceIn, workersIn } from "./helpers.js";

const MIB = 2 ** 20;

describe("a node range", () => {
  it.each([
    ["lx[15,18,32-33]", "lx15 lx18 lx32 lx33"],
    ["a,n[08-10]-ib", "a n08-ib n09-ib n10-ib"],
    ["r[0-1]b[9-10]", "r0b9 r0b10 r1b9 r1b10"],
  ])("%s is %s", (text, names) => {
    expect(new Hostlist(text).names().join(" ")).toBe(names);
  });

  it.each(["n[3-1]", "n[1-", "n[a-c]", "n[]", "n]", "n1 CPUs=8"])("%s is refused", (text) => {
    expect(() => new Hostlist(text)).toThrow("expected node names");
  });

  it.each([
    ["NodeName=n[0-99999999999]", /line 1: NodeName: 100,000,000,000 nodes is past the limit/],
    ["NodeName=a[1-9999]b[1-9999]", /past the limit/],
    ["NodeName=a[1-3000000]\nNodeName=b[1-3000000]", /line 2: more than the limit/],
  ])("past the limit is refused: %s", (text, message) => {
    expect(() => workersIn(text)).toThrow(message);
  });
});

describe("slurm.conf", () => {
  const CONFIG = `# NodeName=old CPUs=1
Include /etc/slurm/more.conf
NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=4096
nodename=c[1-2] MemSpecLimit=1024 Feature=ib,rome  # CPUs=99
NodeName=DEFAULT RealMemory=8192
NodeName=g1 CoreSpecCount=1 \\
  Gres=gpu:tesla:1,gpu:kepler:2,bandwidth:lustre:no_consume:4G,scratch:2K
NodeName=later CPUs=1 State=FUTURE
DownNodes=c2 Reason="bad fan, State=UP"
NodeSet=fast Feature=ib
PartitionName=DEFAULT Nodes=ALL
PartitionName=any
PartitionName=mpi Nodes=fast`;

  it("gives each node what jobs can use of it", () => {
    const { specs, notes } = workersIn(CONFIG);
    expect(specs.map(({ id, resources, draining }) => [id, resources, draining])).toEqual([
      ["c1", { CPU: 16, memory: 3 * GIB }, undefined],
      ["c2", { CPU: 16, memory: 3 * GIB }, true],
      ["g1", { CPU: 14, memory: 8 * GIB, GPU: { devices: 3 }, scratch: 2048 }, undefined],
      ["later", { CPU: 1, memory: 8 * GIB }, true],
    ]);
    expect(notes).toEqual([expect.stringContaining("more.conf"), expect.stringContaining("2 nodes")]);
  });

  it("makes labels of partitions, features and GPU types", () => {
    const [c1, , g1] = workersIn(CONFIG).specs.map(({ labels }) => Object.keys(labels).join(" "));
    expect([c1, g1]).toEqual(["partition:any partition:mpi ib rome", "partition:any gpu:tesla gpu:kepler"]);
  });
});

it.each([
  ["on several lines", (text) => text],
  ["with --oneliner", (text) => text.replaceAll("\n   ", " ")],
])("reads scontrol's nodes %s", (_, form) => {
  const nodeOf = (name, state) => `NodeName=${name} Arch=x86_64 CoresPerSocket=16
   CPUAlloc=4 CPUEfctv=62 CPUTot=64 CPULoad=3.10
   AvailableFeatures=(null)
   Gres=gpu:a100:4(S:0,1)
   OS=Linux 5.14.0 #1 SMP PREEMPT_DYNAMIC
   RealMemory=512000 AllocMem=0 FreeMem=N/A Sockets=2 Boards=1
   State=${state} ThreadsPerCore=2 TmpDisk=0
   Partitions=gpu,all
   CfgTRES=cpu=62,mem=500G,billing=62,gres/gpu=4
   Reason=was CPUTot=1 [root@2025-01-01T00:00:00]
`;
  const resources = { CPU: 62, memory: 500 * GIB, GPU: { devices: 4 } };
  const labels = { "partition:gpu": "true", "partition:all": "true", "gpu:a100": "true" };
  expect(workersIn(form(`${nodeOf("a", "MIXED")}\n${nodeOf("b", "IDLE+DRAIN")}`)).specs).toEqual([
    { id: "a", resources, labels },
    { id: "b", resources, labels, draining: true },
  ]);
});

describe("sinfo", () => {
  it.each([
    [
      "-N -l",
      `Mon Feb  3 09:00:00 2025
NODELIST   NODES PARTITION       STATE CPUS    S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON              
n1             1    short*        idle 8       2:4:1   2048        0      1   (null) none                
n2             1    short*       down* 8       2:4:1   2048        0      1   (null) Not responding      `,
    ],
    ["with bars", "NODELIST|CPUS|MEMORY|PARTITION|STATE\nn1|8|2048|short*|idle~\nn2|8|2048|short*|drng"],
    [
      "with single spaces",
      "HOSTNAMES CPUS(A/I/O/T) MEMORY PARTITION STATE\nn1 1/7/0/8 2048 short mix\nn2 0/0/8/8 2048 short drain",
    ],
  ])("is read %s", (_, text) => {
    const node = { resources: { CPU: 8, memory: 2 * GIB }, labels: { "partition:short": "true" } };
    expect(workersIn(text).specs).toEqual([
      { id: "n1", ...node },
      { id: "n2", ...node, draining: true },
    ]);
  });

  it.each([
    ["NODELIST   NODES PARTITION STATE\nn1             1    short* idle", /no column CPUS\. Export it with sinfo -N/],
    ["NODELIST CPUS MEMORY\nn[1-4] 8+ 2048", /row 2, column "CPUS": "8\+" is not the whole value/],
  ])("says how to export what it lacks", (text, message) => {
    expect(() => workersIn(text)).toThrow(message);
  });
});

describe("sacct", () => {
  it.each([
    ["NCPUS|NNodes|ReqMem", "4|2|500Mc", { CPU: 4, memory: 2000 * MIB }, 2],
    ["NCPUS|NNodes|ReqMem", "4|2|1.50Gn", { CPU: 4, memory: 3 * GIB }, 2],
    ["NCPUS|NNodes|ReqMem", "2K|1|0?", { CPU: 2048 }, undefined],
    ["ReqCPUS|NodeList|ReqMem", "4|n[1-4]|100", { CPU: 4, memory: 100 * MIB }, 4],
    [
      "AllocTRES",
      "billing=9,cpu=2,energy=7,gres/gpu:a100=1,gres/gpu=1,mem=1T,node=1",
      { CPU: 2, memory: 1024 * GIB, GPU: 1 },
      undefined,
    ],
    ["NCPUS|NNodes|ReqGRES", "2|2|gpu:2", { CPU: 2, GPU: 4 }, 2],
  ])("reads %s as in %s", (titles, cells, resources, width) => {
    const { specs, widths } = tasksIn(`JobID|${titles}|\n1|${cells}|\n`);
    expect([specs[0].resources, widths.get(0)]).toEqual([resources, width]);
  });

  it("reads columns, in which cells may be empty or have spaces", () => {
    const file = traceIn(`JobID           JobName    Account  AllocCPUS      State    Elapsed  Timelimit 
------------ ---------- ---------- ---------- ---------- ---------- ---------- 
41_2           my solve    physics          8 CANCELLED+ 1-02:00:00 2-00:00:00 
41_2.extern      extern                     8  COMPLETED 1-02:00:00            
42                quick                     1  COMPLETED      05:30  UNLIMITED 
`);
    expect(file).toMatchObject({
      ids: ["41_2", "42"],
      durations: [26 * 3600, 330],
      estimates: [48 * 3600, Number.NaN],
    });
    expect(file.specs.map(({ tenant }) => tenant)).toEqual(["physics", undefined]);
  });

  it("takes a duration from Start and End, and keeps each run of a requeued job", () => {
    const rows = [
      "5|1|2025-01-01T00:00:00|2025-01-01T01:00:00|2025-01-01T01:10:00",
      "5|1|2025-01-01T01:10:00|2025-01-01T02:00:00|Unknown",
    ];
    expect(traceIn(`JobID|NCPUS|Submit|Start|End\n${rows.join("\n")}`)).toMatchObject({
      ids: ["5", "5#2"],
      durations: [600, Infinity],
    });
  });

  it("takes the order of day and month from a title, and refuses dates that became counts of days", () => {
    expect(traceIn("JobID|ReqMem|Submit (day first)\n1|1G|02/01/1970\n").arrivals).toEqual([86_400]);
    expect(() => traceIn("JobID|ReqMem|Submit\n1|1G|45691.375\n")).toThrow(
      /row 2, column "Submit".*format the column as dates/,
    );
  });

  it.each(['"unclosed', '"a" and b', "cat a | wc", '"a|b"'])(
    "reads a job named %s, which sacct does not quote",
    (name) => {
      const { ids, specs } = tasksIn(`JobID|JobName|NCPUS\n1|${name}|4\n2|b|8\n`);
      expect([ids, specs.map(({ resources }) => resources.CPU)]).toEqual([
        ["1", "2"],
        [4, 8],
      ]);
    },
  );

  it("reads the bar in a constraint, or says how to export it", () => {
    const either = [{ x: { exists: true } }, { y: { exists: true } }];
    expect(tasksIn("JobID|Constraints|NCPUS\n1|x|y|4\n").specs).toMatchObject([{ selector: either }]);
    expect(() => tasksIn("JobID|JobName|Constraints|NCPUS\n1|a|x|y|4\n")).toThrow(/row 2: .*--delimiter/);
    expect(tasksIn("JobID;JobName;Constraints;NCPUS\n1;a;x|y;4\n").specs).toMatchObject([{ selector: either }]);
  });

  it("leaves out a pending job whose amounts were not exported, and says so", () => {
    const { ids, notes } = tasksIn("JobID|AllocTRES|State\n3||PENDING\n4|cpu=1,node=1|COMPLETED\n");
    expect(ids).toEqual(["4"]);
    expect(notes).toEqual([expect.stringContaining("left out 1 waiting job with no amounts. Export ReqTRES too")]);
  });

  it("places the jobs of a pending array, and does not replay them", () => {
    const text = "JobID|AllocCPUS|ReqCPUS|State\n9_[1-5:2,8%2]|0|4|PENDING\n";
    expect(tasksIn(text)).toMatchObject({
      ids: ["9_1", "9_3", "9_5", "9_8"],
      specs: Array(4).fill({ resources: { CPU: 4 } }),
    });
    expect(traceIn(text).ids).toEqual([]);
  });

  it.each([
    ["JobID     AllocTRES\n----- ----------\n1     billing=8+\n", /row 3, column "AllocTRES".*--parsable2/],
    ["JobID|NCPUS\n9_[1-999999999]|1\n", /row 2.*more than the limit/],
    ["JobName|ReqMem\na|17G\n", /no column JobID/],
    ["JobID|ReqMem\n1|lots\n", /row 2, column "ReqMem".*"lots"/],
    ["NodeName=a", /swapped/],
  ])("refuses %j", (text, message) => {
    expect(() => tasksIn(text)).toThrow(message);
  });

  it("keeps jobs to their partitions, features and GPU types, where the nodes have such", () => {
    const nodes = "NODELIST|CPUS|GRES|AVAIL_FEATURES|PARTITION\na|4|(null)|x|p\nb|8|gpu:t4:1|y|q\nc|9|gpu:a100:1|x,y|q";
    const jobs =
      "JobID|ReqTRES|Partition|Constraints\n1|cpu=1|q|\n2|cpu=1||x&y\n3|cpu=1,gres/gpu:a100=1||\n4|cpu=1,mem=1G|gone|\n";
    const { on, notes } = place(nodes, jobs);
    expect(on).toEqual({ 1: "b", 2: "c", 3: "c", 4: "a" });
    expect(notes).toContain("ignored what jobs ask of memory and partition:gone");
  });

  it("gives each part of a job a node of its own, in a placement and in a plan", () => {
    const jobs = "JobID|NCPUS|NNodes\n1|5|2\n2|3|3\n";
    const { on, workers, refusals } = place("id,count,CPU\nn,2,8\n", jobs);
    expect([on, workers.map(({ free }) => free.CPU).sort()]).toEqual([{ 1: "n-1 n-2", 2: "" }, [5, 6]]);
    expect(refusals[0].reason).toContain("needs 3 workers at once");
    expect(plan("id,CPU,cost\nn,8,1\n", jobs).cost).toBe(3);
  });
});

describe("the Standard Workload Format", () => {
  const job = (id, submit, run, cpus, { memory = -1, status = 1 } = {}) =>
    `${id} ${submit} 0 ${run} ${cpus} -1 -1 -1 900 ${memory} ${status} 1 1 -1 1 -1 -1 -1\n`;

  it("spreads a wide job over the largest workers", () => {
    expect(place("id,CPU\na,4\nb,16\nc,8\n", job(1, 0, 9, 26) + job(2, 0, 9, 29)).on).toEqual({ 1: "b c a", 2: "" });
  });

  it("reads memory for each processor, and leaves out what did not run", () => {
    const file = traceIn(
      job(1, 5, 60, 2, { memory: 1024 }) + job(2, 6, -1, 1, { status: 5 }) + job(1, 5, 30, 2, { status: 2 }),
    );
    expect(file).toMatchObject({ ids: ["1"], specs: [{ resources: { CPU: 2, memory: 2 * MIB } }], estimates: [900] });
    expect(file.notes).toHaveLength(2);
  });

  it("serves as its own machine", () => {
    const log = `; MaxProcs: 4\n${job(1, 0, 100, 3)}${job(2, 10, 100, 2)}`;
    expect(simulate(log, log)).toMatchObject({ wait: { max: 90 }, length: 200 });
  });

  it("names a line that is cut short", () => {
    expect(() => traceIn(`${job(1, 0, 9, 1)}2 0 0`)).toThrow("line 2: expected the 18 fields of a job, got 3");
  });
});
