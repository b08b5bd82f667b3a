// Where waiting pods would have room by now, had no later pod taken it.

import { idOf } from "../objects.js";
import type { Cluster } from "./cluster.js";
import { reserveGang } from "./gang.js";
import { isRefusal } from "./refusal.js";
import type { HeldPod, PodRequest } from "./request.js";

/** A pod, or the waiting members of a gang. */
export interface Waiter<T extends PodRequest = PodRequest> {
  members: T[];
  /** How many of them must get room at once. */
  needed: number;
  /** Whether this pod has room that the waiter should have had. */
  isPasser(held: HeldPod): boolean;
}

interface Outlook {
  /** The members as they would be on their nodes, if they would fit. */
  room: HeldPod[] | undefined;
  /** How many passers were taken off to see. */
  lifted: number;
}

/** Members that are alike have the same nodes. */
export function nodesOpenTo(cluster: Cluster, { members }: Waiter): Set<string> {
  const distinct = new Map(members.map((member) => [JSON.stringify(member.task), member]));
  return new Set([...distinct.values()].flatMap((member) => cluster.nodesWorthFreeing(member)));
}

/** A list for each node that has any, the shortest first, since that node should be free soonest. */
export function passersOn(cluster: Cluster, nodes: Iterable<string>, { isPasser }: Waiter): HeldPod[][] {
  const lists = Array.from(nodes, (node) => [...cluster.heldOn(node)].filter(isPasser));
  return lists.filter(({ length }) => length > 0).sort((a, b) => a.length - b.length);
}

/** Nothing stays held. */
function trialOf(cluster: Cluster, { members, needed }: Waiter): HeldPod[] | undefined {
  const result = reserveGang(cluster, members, needed);
  if (isRefusal(result)) return undefined;
  const reserved = Array.from(result.keys(), ({ pod }) => cluster.held(idOf(pod)) as HeldPod);
  for (const { id } of reserved) cluster.release(id);
  return reserved.slice(0, needed);
}

/** Takes the passers off one node, then two, four and so on, until the waiter fits. All are put back. */
export function roomWithout(cluster: Cluster, passers: HeldPod[][], waiter: Waiter): Outlook {
  let room: HeldPod[] | undefined;
  let freed = 0;
  while (!room && freed < passers.length) {
    const next = passers.slice(freed, 2 * freed + 1);
    for (const { id } of next.flat()) cluster.release(id);
    freed += next.length;
    room = trialOf(cluster, waiter);
  }
  const lifted = passers.slice(0, freed).flat();
  for (const held of lifted) cluster.hold(held);
  return { room, lifted: lifted.length };
}

/** Whether this very room would still do, once its passers had gone. */
export function isStillRoomFor(cluster: Cluster, room: HeldPod[], waiter: Waiter): boolean {
  const members = new Map(waiter.members.map((member) => [idOf(member.pod), member]));
  const passers = passersOn(cluster, new Set(room.map(({ node }) => node)), waiter).flat();
  for (const { id } of passers) cluster.release(id);
  const reserved = room.filter(({ id, node }) => {
    const member = members.get(id);
    return member && cluster.reserve(member, { node, strength: "only" }) !== undefined;
  });
  for (const { id } of reserved) cluster.release(id);
  for (const held of passers) cluster.hold(held);
  return reserved.length === room.length && room.length >= waiter.needed;
}
