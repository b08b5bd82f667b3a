#!/usr/bin/env node
import { Command, CommanderError, Option } from "commander";
import { TaskfitError } from "../core/errors.js";
import { POLICIES } from "../engine/start.js";
import { demo } from "./commands/demo.js";
import { place } from "./commands/place.js";
import { serve } from "./commands/serve.js";

const BAD_INPUT = 2;

const program = new Command("taskfit").description("Decides which worker each task runs on.").exitOverride();

program
  .command("place")
  .description("place the tasks of one file on the workers of another")
  .argument("<workers>", "a file of workers, or - for standard input")
  .argument("<tasks>", "a file of tasks, or - for standard input")
  .addOption(
    new Option("--policy <policy>", "how to choose among workers that fit")
      .choices([...POLICIES.keys()])
      .default("best-fit"),
  )
  .option("--optimize", "reorder and search, to place more")
  .option("--repack", "place Kubernetes pods afresh, even those that already run on a node")
  .option("--json", "print every placement and every reason as JSON")
  .addOption(new Option("--csv", "print a row for each task").conflicts("json"))
  .action(place);

program
  .command("serve")
  .description("serve the engine to a program in any language, as JSON-RPC 2.0 on standard input and output")
  .addOption(
    new Option("--policy <policy>", "how to choose among workers that fit")
      .choices([...POLICIES.keys()])
      .default("best-fit"),
  )
  .option("--max-line <bytes>", "the longest line to accept, up to 500Mi", "64Mi")
  .addHelpText("after", `\nExample:\n  echo '{"jsonrpc":"2.0","id":1,"method":"workers"}' | taskfit serve`)
  .action(serve);

program.command("demo").description("fill a generated cluster of 10,000 workers under each policy").action(demo);

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit(0);
});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof TaskfitError || error instanceof CommanderError)) throw error;
  if (error instanceof TaskfitError) console.error(`taskfit: ${error.message}`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : BAD_INPUT;
}
