// Room for enough of a gang's members at once, or for none.
//
// The engine's search for a group knows their room, but not all that they ask of each other. So its answer is a
// proposal: each member is then reserved in turn under all its rules, with its proposed node as a hint.

import { parseQuantity, type Spread } from "taskfit";
import { MAX_SPREAD_RULES } from "../../support/limits.js";
import { fullNameOf, idOf, type Pod } from "../objects.js";
import { antiAffinityRules, portRules } from "../spread-rules.js";
import type { Cluster, Hint } from "./cluster.js";
import type { Refusal } from "./refusal.js";
import type { GangDomain, PodRequest } from "./request.js";

type Nodes<T> = Map<T, string>;

function keptApartBy(pod: Pod): Spread[] {
  const rules = [...antiAffinityRules(pod), ...portRules(pod)];
  return rules.filter((rule) => typeof rule !== "string").slice(0, MAX_SPREAD_RULES);
}

/** By their shares of the whole cluster. Those that fit nowhere even alone are left out. */
function smallestFirst<T extends PodRequest>(cluster: Cluster, members: T[]): T[] {
  const { capacity } = cluster.totals();
  const shareOf = ({ task }: T): number =>
    Object.entries(task.resources ?? {}).reduce(
      (sum, [name, amount]) => sum + parseQuantity(amount as string | number) / (capacity[name] || 1),
      0,
    );
  const placeable = members.filter((member) => cluster.chooseForGroup([member], keptApartBy));
  const shares = new Map(placeable.map((member) => [member, shareOf(member)]));
  return placeable.sort((a, b) => (shares.get(a) as number) - (shares.get(b) as number));
}

/** For all the members, and then for as few as will do. */
function* proposalsFor<T extends PodRequest>(cluster: Cluster, members: T[], needed: number): Generator<Nodes<T>> {
  function* proposalFor(group: T[]): Generator<Nodes<T>> {
    const nodes = group.length >= needed && cluster.chooseForGroup(group, keptApartBy);
    if (nodes) yield new Map(group.map((member, index) => [member, nodes[index] as string]));
  }
  yield* proposalFor(members);
  if (needed === members.length) return;
  yield* proposalFor(members.slice(0, needed));
  yield* proposalFor(smallestFirst(cluster, members).slice(0, needed));
}

/** A gang that keeps to one domain, and has none yet, takes that of a node. */
function domainAround(
  cluster: Cluster,
  within: GangDomain | undefined,
  node: string | undefined,
): GangDomain | undefined {
  if (!within || within.value !== undefined || node === undefined) return within;
  return { key: within.key, value: cluster.domainOf(node, within.key) };
}

/** A member may need another to be there first, so those left over are tried again while any gets room. */
function reserveEach<T extends PodRequest>(
  cluster: Cluster,
  members: T[],
  hintOf: (member: T) => Hint | undefined,
): Nodes<T> {
  const reserved: Nodes<T> = new Map();
  const inOrder = members.toSorted((a, b) => Number(!hintOf(a)) - Number(!hintOf(b)));
  const [first] = inOrder;
  let within = first && domainAround(cluster, first.within, hintOf(first)?.node);
  for (let before = -1; reserved.size > before; ) {
    before = reserved.size;
    for (const member of inOrder) {
      const node = reserved.has(member) ? undefined : cluster.reserve({ ...member, within }, hintOf(member));
      within = domainAround(cluster, within, node);
      if (node !== undefined) reserved.set(member, node);
    }
  }
  return reserved;
}

function releaseEach(cluster: Cluster, reserved: Nodes<PodRequest>): void {
  for (const { pod } of reserved.keys()) cluster.release(idOf(pod));
}

function shortfallOf(cluster: Cluster, members: PodRequest[], reserved: Nodes<PodRequest>, needed: number): Refusal {
  const next = members.find((member) => !reserved.has(member));
  const within = domainAround(cluster, next?.within, [...reserved.values()][0]);
  const obstacle = next && cluster.explain({ ...next, within });
  const detail = obstacle ? `. For ${fullNameOf(next.pod)}: ${obstacle.message}` : "";
  return {
    message: `needs room for ${needed} at once, and there is room for ${reserved.size}${detail}`,
    reasonKey: `gang ${obstacle?.reasonKey}`,
  };
}

/** Reserves at least `needed` members, and as many more as fit. A refusal's message lacks its subject, the gang. */
export function reserveGang<T extends PodRequest>(cluster: Cluster, members: T[], needed: number): Nodes<T> | Refusal {
  for (const proposal of proposalsFor(cluster, members, needed)) {
    // The members' own preferences come first, unless following them leaves too few with room.
    for (const strength of ["weak", "strong"] as const) {
      const reserved = reserveEach(cluster, members, (member) => {
        const node = proposal.get(member);
        return node === undefined ? undefined : { node, strength };
      });
      if (reserved.size >= needed) return reserved;
      releaseEach(cluster, reserved);
    }
  }
  const reserved = reserveEach(cluster, members, () => undefined);
  if (reserved.size >= needed) return reserved;
  const shortfall = shortfallOf(cluster, members, reserved, needed);
  releaseEach(cluster, reserved);
  return shortfall;
}
