#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError, Option } from "commander";
import { POLICIES, TaskfitError } from "taskfit";
import { demo } from "./commands/demo.js";
import { kubernetes, parseAddress, parseNamespace, parseSchedulerName } from "./commands/kubernetes.js";
import { serve } from "./commands/serve.js";
import { HELP } from "./help.js";
import { parseIds, parseLimit, parsePolicies, parseSheet } from "./options.js";
import { fromSystemError } from "./system-error.js";
import { warn } from "./terminal.js";

const CANNOT_PRINT = 1;
const BAD_INPUT = 2;

function policyOption(): Option {
  const option = new Option("--policy <policy>", "how to choose among workers that fit");
  return option.choices(POLICIES).default("best-fit");
}

const program = new Command("taskfit")
  .description("Decides which worker each task runs on.")
  .version(createRequire(import.meta.url)("taskfit/package.json").version)
  .addHelpText("after", HELP.program)
  .exitOverride();

/** A command that reads a file of workers or types, and a file of tasks. Only these load the readers' libraries. */
function fileCommand(name: string, firstFile = "workers"): Command {
  return program
    .command(name)
    .option("--worker-columns <columns>", `read only these columns of the ${firstFile}: "id=VM,memory (MiB)=Memory"`)
    .option("--task-columns <columns>", 'read only these columns of the tasks: "id=job,CPU=cores"')
    .option("--sheet <name>", "the sheet of a workbook to read; twice, for each file in turn", parseSheet);
}

fileCommand("place")
  .description("place the tasks of one file on the workers of another")
  .argument("<workers>", "a file of workers, or - for standard input")
  .argument("<tasks>", "a file of tasks, or - for standard input")
  .addOption(policyOption())
  .option("--optimize", "reorder and search, to place more")
  .option("--repack", "place Kubernetes pods afresh, even those that already run on a node")
  .option("--json", "print every placement and every reason as JSON")
  .addOption(new Option("--csv", "print a row for each task").conflicts("json"))
  .addHelpText("after", HELP.place)
  .action(async (workers, tasks, options) => (await import("./commands/place.js")).place(workers, tasks, options));

fileCommand("simulate")
  .description("replay tasks' arrivals and durations under each policy, and compare")
  .argument("<workers>", "a file of workers, or - for standard input")
  .argument("<tasks>", "a file of tasks with their times, or - for standard input")
  .option("--policy <policies>", `only these, with commas between: ${POLICIES.join(", ")}`, parsePolicies)
  .addOption(new Option("--order <order>", "which waiting tasks go first").choices(["submitted", "shortest"]))
  .option("--patience <tasks>", "how many later tasks may pass a blocked one before room is held for it", parseLimit)
  .option("--preempt", "let a blocked task evict tasks of lower priority, which start over")
  .option("--html <file>", "also write a report with charts, or with - print it")
  .option("--json", "print the figures as JSON")
  .addHelpText("after", HELP.simulate)
  .action(async (workers, tasks, options) =>
    (await import("./commands/simulate.js")).simulate(workers, tasks, options),
  );

fileCommand("plan", "types")
  .description("work out which workers to buy, to run all the tasks at once")
  .argument("<types>", "a file of worker types with their costs, or - for standard input")
  .argument("<tasks>", "a file of tasks, or - for standard input")
  .option("--json", "print the plan, with each worker's tasks, as JSON")
  .addHelpText("after", HELP.plan)
  .action(async (types, tasks, options) => (await import("./commands/plan.js")).plan(types, tasks, options));

fileCommand("rebalance")
  .description("work out which running tasks to move, and where")
  .argument("<workers>", "a file of workers, or - for standard input")
  .argument("<tasks>", "a file of tasks that name their workers, or - for standard input")
  .addOption(
    new Option("--goal <goal>", "what the moves are for")
      .choices(["drain", "fit", "consolidate", "balance"])
      .makeOptionMandatory(),
  )
  .option("--max-moves <count>", "the most tasks to move", parseLimit)
  .option("--workers <ids>", "to drain, with commas between; default: those draining or cordoned", parseIds)
  .option("--cost <label>", "consolidate to empty the most of this numeric label")
  .option("--json", "print every move as JSON")
  .addHelpText("after", HELP.rebalance)
  .action(async (workers, tasks, options) =>
    (await import("./commands/rebalance.js")).rebalance(workers, tasks, options),
  );

program
  .command("serve")
  .description("serve the engine to a program in any language, as JSON-RPC 2.0 on standard input and output")
  .addOption(policyOption())
  .option("--max-line <bytes>", "the longest line to accept, up to 500Mi", "64Mi")
  .addHelpText("after", `\nExample:\n  echo '{"jsonrpc":"2.0","id":1,"method":"workers"}' | taskfit serve`)
  .action(serve);

program
  .command("kubernetes")
  .description("run as a second Kubernetes scheduler, for pods that name it")
  .option("--kubeconfig <file>", "default: $KUBECONFIG, then the pod's service account, then ~/.kube/config")
  .option("--scheduler-name <name>", "the spec.schedulerName of the pods to schedule", parseSchedulerName, "taskfit")
  .addOption(policyOption())
  .option(
    "--listen <[host:]port>",
    "serve /healthz, /readyz and /metrics; the host defaults to 127.0.0.1",
    parseAddress,
  )
  .option("--preempt", "evict pods of lower priority for a pod that fits nowhere")
  .option("--leader-elect", "schedule only while holding a Lease, so that several replicas can run")
  .option("--leader-elect-namespace <name>", "where the Lease is", parseNamespace, "kube-system")
  .action(kubernetes);

program.command("demo").description("fill a generated cluster of 10,000 workers under each policy").action(demo);

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") process.exit(0);
  warn((fromSystemError("standard output: cannot be written", error) as Error).message);
  process.exit(CANNOT_PRINT);
});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof TaskfitError || error instanceof CommanderError)) throw error;
  if (error instanceof TaskfitError) warn(error.message);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : BAD_INPUT;
}
