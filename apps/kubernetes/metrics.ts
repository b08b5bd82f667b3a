// The scheduler's counts, in Prometheus' text format.

const BUCKET_SECONDS = [2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 1e-3, 1e-2, Infinity];

export interface Gauges {
  ready: number;
  leader: number;
  nodes: number;
  held: number;
  pending: number;
  unschedulable: number;
}

/** What follows the family's name, and a value. */
type Sample = [suffix: string, value: number];

function family(name: string, type: string, help: string, samples: Sample[] | number): string {
  const listed: Sample[] = typeof samples === "number" ? [["", samples]] : samples;
  const lines = listed.map(([suffix, value]) => `${name}${suffix} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}

function labelled(label: string, counts: Record<string, number>): Sample[] {
  return Object.entries(counts).map(([value, count]) => [`{${label}="${value}"}`, count]);
}

export class Metrics {
  readonly bindings = { bound: 0, outdated: 0, throttled: 0, failed: 0 };
  readonly watchFailures: Record<string, number> = { nodes: 0, pods: 0 };
  evictions = 0;
  readonly #buckets = BUCKET_SECONDS.map((limit) => ({ limit, count: 0 }));
  #decisionSeconds = 0;

  noteDecision(seconds: number): void {
    const bucket = this.#buckets.find(({ limit }) => seconds <= limit);
    if (bucket) bucket.count++;
    this.#decisionSeconds += seconds;
  }

  noteWatchFailure(resource: string): void {
    this.watchFailures[resource] = (this.watchFailures[resource] ?? 0) + 1;
  }

  render({ ready, leader, nodes, held, pending, unschedulable }: Gauges): string {
    const { user, system } = process.cpuUsage();
    const bindings = labelled("result", this.bindings);
    const watchFailures = labelled("resource", this.watchFailures);
    return [
      family("taskfit_ready", "gauge", "1 while /readyz passes.", ready),
      family("taskfit_leader", "gauge", "0 while it stands by for another replica.", leader),
      family("taskfit_nodes", "gauge", "Nodes that are counted.", nodes),
      family("taskfit_held_pods", "gauge", "Pods that hold room on a node, whoever placed them.", held),
      family("taskfit_pending_pods", "gauge", "Pods for this scheduler that are neither gated nor bound.", pending),
      family("taskfit_unschedulable_pods", "gauge", "Pending pods that fit nowhere.", unschedulable),
      family("taskfit_bindings_total", "counter", "Requests to bind a pod.", bindings),
      family("taskfit_evictions_total", "counter", "Pods deleted to make room.", this.evictions),
      family("taskfit_watch_failures_total", "counter", "Lists and watches that failed or expired.", watchFailures),
      family("taskfit_decision_duration_seconds", "histogram", "Time to choose a pod's node.", this.#decisions()),
      family("process_cpu_seconds_total", "counter", "User and system CPU time.", (user + system) / 1e6),
      family("process_resident_memory_bytes", "gauge", "Resident memory.", process.memoryUsage.rss()),
    ].join("");
  }

  #decisions(): Sample[] {
    let total = 0;
    const buckets = this.#buckets.map(({ limit, count }): Sample => {
      total += count;
      return [`_bucket{le="${limit === Infinity ? "+Inf" : limit}"}`, total];
    });
    return [...buckets, ["_sum", this.#decisionSeconds], ["_count", total]];
  }
}
