// Runs jobs through Redis, with each worker and dispatcher in a process of its own.

import { randomUUID } from "node:crypto";
import { type Job, Queue } from "bullmq";
import { Program, until } from "../../test/hosts-real/program.js";
import type { JobData, Role } from "./serve.js";

export type Member = Omit<Role, "queue" | "connection">;

const JOBS_PER_CALL = 1000;

export class Crew {
  readonly #queue: Queue<JobData>;
  readonly #programs: Program[];

  private constructor(connection: Role["connection"], members: Member[]) {
    const queue = randomUUID();
    const roles = members.map((member) => JSON.stringify({ ...member, queue, connection }));
    this.#queue = new Queue(queue, { connection });
    this.#programs = roles.map((role) => new Program(process.execPath, [process.argv[1] as string, "--serve", role]));
  }

  static async start(connection: Role["connection"], members: Member[]): Promise<Crew> {
    const crew = new Crew(connection, members);
    for (const program of crew.#programs) await program.until("it was ready", () => program.output.includes("ready"));
    return crew;
  }

  /** The crew is stopped while the jobs are added. Returns the time at which it went on, and the completed jobs. */
  async run(jobs: JobData[]): Promise<{ start: number; completed: Job<JobData>[] }> {
    const queue = this.#queue;
    for (const program of this.#programs) program.signal("SIGSTOP");
    for (let first = 0; first < jobs.length; first += JOBS_PER_CALL) {
      await queue.addBulk(jobs.slice(first, first + JOBS_PER_CALL).map((data) => ({ name: "job", data })));
    }
    const start = Date.now();
    for (const program of this.#programs) program.signal("SIGCONT");
    await until("the jobs", async () => (await queue.getCompletedCount()) === jobs.length, 100);
    const completed = await queue.getCompleted();
    await queue.clean(0, 0, "completed");
    return { start, completed };
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#programs.map((program) => program.stop()), this.#queue.close()]);
  }
}

export function secondsToFinish({ start, completed }: Awaited<ReturnType<Crew["run"]>>): number {
  return (completed.reduce((last, job) => Math.max(last, job.finishedOn as number), 0) - start) / 1000;
}
