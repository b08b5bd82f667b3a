// Which domain each node is in, and which nodes a rule covers, however full they are.

import { Engine, TaskfitError, type TaskSpec } from "taskfit";
import { allOf, labelsOf, selectorOf, taintsOf, tolerationsOf } from "../node-rules.js";
import { type Labels, labelOf, type Node, type Pod, type Requirement, type SpreadConstraint } from "../objects.js";
import { isHard } from "../pod-rules.js";

const MAX_SCOPES_KEPT = 256;
const MAX_MATCHED_NODES_KEPT = 500_000;
const EVERY_TAINT = [{ prefix: "" }];

/** Alternatives. A node must meet every requirement of one. */
export type Terms = Requirement[][];

/** The nodes that a spread constraint counts. */
export interface Scope {
  domainByNode: ReadonlyMap<string, string>;
  domains: number;
}

/** A task that fits the nodes in scope. They need the key of each of the pod's hard, or else soft, constraints. */
function taskForScope(constraint: SpreadConstraint, pod: Pod): TaskSpec {
  const alike = pod.spec.topologySpreadConstraints?.filter((other) => isHard(other) === isHard(constraint)) ?? [];
  const hasKeys = alike.map(({ topologyKey }) => ({ key: topologyKey, operator: "Exists" }));
  return {
    selector: constraint.nodeAffinityPolicy === "Ignore" ? allOf(hasKeys) : selectorOf(pod, hasKeys),
    tolerations: constraint.nodeTaintsPolicy === "Honor" ? tolerationsOf(pod) : EVERY_TAINT,
  };
}

export class Topology {
  /** Its workers have labels and taints alone, so a full node still matches. */
  readonly #engine = new Engine({ policy: "first-fit" });
  readonly #labels = new Map<string, Labels>();
  readonly #scopes = new Map<string, Scope>();
  /** By the terms as text, since many volumes have the same ones. */
  readonly #matches = new Map<string, string[]>();
  readonly #textOfTerms = new WeakMap<Terms, string>();
  #matchedNodesKept = 0;

  setNode(node: Node): void {
    const id = node.metadata.name;
    const labels = labelsOf(node);
    this.deleteNode(id);
    this.#labels.set(id, labels);
    try {
      this.#engine.addWorker({ id, labels, taints: taintsOf({ ...node, spec: { taints: node.spec?.taints } }) });
    } catch (error) {
      // The node pool leaves out the same node, and says why.
      if (!(error instanceof TaskfitError)) throw error;
    }
  }

  deleteNode(name: string): void {
    if (this.#engine.worker(name)) this.#engine.removeWorker(name);
    this.#labels.delete(name);
    this.#scopes.clear();
    this.#forgetMatches();
  }

  domainOf(node: string, key: string): string | undefined {
    return labelOf(this.#labels.get(node), key);
  }

  /** The nodes that pass the task's selector and taints. */
  nodesFor({ selector, tolerations }: TaskSpec): string[] {
    return this.#engine.candidates({ selector, tolerations }).map(({ worker }) => worker);
  }

  /** Equal terms get the same list, until a node changes. */
  nodesMatching(terms: Terms): string[] {
    const text = this.#textOfTerms.get(terms) ?? JSON.stringify(terms);
    this.#textOfTerms.set(terms, text);
    const known = this.#matches.get(text);
    if (known) return known;
    if (this.#matchedNodesKept > MAX_MATCHED_NODES_KEPT) this.#forgetMatches();
    const nodes = this.nodesFor({ selector: terms.map(allOf), tolerations: EVERY_TAINT });
    this.#matches.set(text, nodes);
    // The text weighs about as much as this many nodes.
    this.#matchedNodesKept += nodes.length + text.length / 8;
    return nodes;
  }

  scopeOf(constraint: SpreadConstraint, pod: Pod): Scope {
    const task = taskForScope(constraint, pod);
    const name = JSON.stringify([constraint.topologyKey, task]);
    const scope = this.#scopes.get(name) ?? this.#findScope(task, constraint.topologyKey);
    if (this.#scopes.size >= MAX_SCOPES_KEPT) this.#scopes.clear();
    this.#scopes.set(name, scope);
    return scope;
  }

  #forgetMatches(): void {
    this.#matches.clear();
    this.#matchedNodesKept = 0;
  }

  #findScope(task: TaskSpec, key: string): Scope {
    const nodes = this.nodesFor(task);
    const domainByNode = new Map(nodes.map((node) => [node, this.domainOf(node, key) as string]));
    return { domainByNode, domains: new Set(domainByNode.values()).size };
  }
}
