// How many more volumes of each driver a node can attach.
//
// A volume that two pods on a node share counts once, so this is no amount that each pod could hold. It is a label on
// the node, which a pod with volumes selects on.

import type { NodePool } from "../cluster/node-pool.js";
import { noneOf, oneOf, type Restriction } from "../cluster/restriction.js";
import { MultiMap } from "../multimap.js";
import { NODE_NAME } from "../node-rules.js";
import { fullNameOf, type Labels, type Requirement } from "../objects.js";
import {
  claimKeyOf,
  classNameOf,
  type Disk,
  diskOf,
  driverOf,
  type PodVolumes,
  type Volume,
  type VolumeAttachment,
} from "./objects.js";
import type { Storage, VolumeUser } from "./storage.js";

const labelFor = (driver: string): string => `attachments left of ${driver}`;
const idOfDisk = ({ driver, handle }: Disk): string => `${driver} ${handle}`;

/** A node that has no limit has no label, and so passes. */
function roomFor(driver: string, count: number): Requirement {
  const tooFew = Array.from({ length: count }, (_, left) => String(left));
  return noneOf(labelFor(driver), tooFew);
}

function idsByDriver(disks: Disk[]): MultiMap<string, string> {
  const ids = new MultiMap<string, string>();
  for (const disk of disks) ids.add(disk.driver, idOfDisk(disk));
  return ids;
}

export class Attachments {
  readonly #storage: Storage;
  readonly #pool: NodePool;
  readonly #usersByNode = new MultiMap<string, VolumeUser>();
  readonly #attachmentsByNode = new MultiMap<string, VolumeAttachment>();
  readonly #attachmentsByVolume = new MultiMap<string | undefined, VolumeAttachment>();
  /** The disks of each node's pods when it was last counted, and the other way about. */
  readonly #disksByNode = new Map<string, string[]>();
  readonly #nodesByDisk = new MultiMap<string, string>();
  /** Nodes with a limit, to be counted again before the next pod with volumes is tried. */
  readonly #outdated = new Set<string>();

  constructor(storage: Storage, pool: NodePool) {
    this.#storage = storage;
    this.#pool = pool;
    storage.csiNodes.onChange((before, after) => this.#count((after ?? before)?.metadata.name as string));
    storage.classes.onChange(() => this.#outdateAll());
    storage.claims.onChange((before, after) => {
      const claim = after ?? before;
      if (claim) this.#outdateUsersOf(fullNameOf(claim));
    });
    storage.volumes.onChange((before, after) => {
      // What a volume attaches never changes. It may come before or after the claim that names it.
      if (!before || !after) this.#outdateNodesOf((after ?? before) as Volume);
    });
    storage.attachments.onChange((before, after) => {
      if (before) this.#indexAttachment("delete", before);
      if (after) this.#indexAttachment("add", after);
    });
  }

  add(user: VolumeUser): void {
    this.#indexUser("add", user);
  }

  delete(user: VolumeUser): void {
    this.#indexUser("delete", user);
  }

  restrictionsOn(volumes: PodVolumes): Restriction[] {
    if (this.#storage.csiNodes.size === 0) return [];
    for (const node of this.#outdated) this.#count(node);
    const ids = idsByDriver(this.#disksOf(volumes));
    return Array.from(ids.keys(), (driver) => this.#restrictionFor(driver, ids.get(driver)));
  }

  /** A node whose pods have some of the disks already needs room only for the rest. */
  #restrictionFor(driver: string, ids: ReadonlySet<string>): Restriction {
    const shared = new Map<string, number>();
    for (const id of ids) {
      for (const node of this.#nodesByDisk.get(id)) shared.set(node, (shared.get(node) ?? 0) + 1);
    }
    const nodesByNeed = new MultiMap<number, string>();
    for (const [node, count] of shared) nodesByNeed.add(ids.size - count, node);
    const sharing = Array.from(nodesByNeed.keys(), (need) => [
      oneOf(NODE_NAME, nodesByNeed.get(need)),
      ...(need > 0 ? [roomFor(driver, need)] : []),
    ]);
    return {
      terms: [[roomFor(driver, ids.size)], ...sharing],
      note: `its volumes take ${ids.size} of the ${labelFor(driver)}`,
    };
  }

  /** A claim that has no volume yet counts under its class's provisioner. */
  #diskOfClaim(key: string): Disk | undefined {
    const { claims, volumes, classes } = this.#storage;
    const claim = claims.get(key);
    const volume = volumes.get(claim?.spec.volumeName);
    if (volume) return diskOf(volume);
    const storageClass = claim && classes.get(classNameOf(claim));
    const driver = storageClass && driverOf(storageClass);
    return driver ? { driver, handle: `for the claim ${key}` } : undefined;
  }

  #disksOf({ claims, inlineDisks }: PodVolumes): Disk[] {
    return claims.flatMap(({ key }) => this.#diskOfClaim(key) ?? []).concat(inlineDisks);
  }

  #diskOfAttachment({ spec }: VolumeAttachment): Disk[] {
    const csi = this.#storage.volumes.get(spec.source?.persistentVolumeName)?.spec.csi;
    return csi ? [{ driver: spec.attacher, handle: csi.volumeHandle }] : [];
  }

  #count(node: string): void {
    const drivers = this.#storage.csiNodes.get(node)?.spec?.drivers ?? [];
    const users = drivers.length > 0 ? [...this.#usersByNode.get(node)] : [];
    const ofPods = users.flatMap(({ volumes }) => this.#disksOf(volumes));
    const attached = [...this.#attachmentsByNode.get(node)].flatMap((each) => this.#diskOfAttachment(each));
    const used = idsByDriver([...ofPods, ...attached]);
    const labels: Labels = {};
    for (const { name, allocatable } of drivers) {
      if (allocatable?.count === undefined) continue;
      labels[labelFor(name)] = String(Math.max(allocatable.count - used.get(name).size, 0));
    }
    this.#pool.setDerivedLabels(node, labels);
    this.#setDisks(node, ofPods.map(idOfDisk));
    this.#outdated.delete(node);
  }

  #setDisks(node: string, ids: string[]): void {
    for (const id of this.#disksByNode.get(node) ?? []) this.#nodesByDisk.delete(id, node);
    for (const id of ids) this.#nodesByDisk.add(id, node);
    if (ids.length > 0) this.#disksByNode.set(node, ids);
    else this.#disksByNode.delete(node);
  }

  #outdate(node: string): void {
    if (this.#storage.csiNodes.get(node)) this.#outdated.add(node);
  }

  #outdateAll(): void {
    for (const node of this.#usersByNode.keys()) this.#outdate(node);
  }

  #outdateUsersOf(claimKey: string): void {
    for (const { node } of this.#storage.usersOf(claimKey)) this.#outdate(node);
  }

  #outdateNodesOf(volume: Volume): void {
    const claimKey = claimKeyOf(volume);
    if (claimKey === undefined) this.#outdateAll();
    else this.#outdateUsersOf(claimKey);
    for (const { spec } of this.#attachmentsByVolume.get(volume.metadata.name)) this.#outdate(spec.nodeName);
  }

  #indexUser(change: "add" | "delete", user: VolumeUser): void {
    if (user.volumes.claims.length + user.volumes.inlineDisks.length === 0) return;
    this.#usersByNode[change](user.node, user);
    this.#outdate(user.node);
  }

  #indexAttachment(change: "add" | "delete", attachment: VolumeAttachment): void {
    const { nodeName, source } = attachment.spec;
    this.#attachmentsByNode[change](nodeName, attachment);
    this.#attachmentsByVolume[change](source?.persistentVolumeName, attachment);
    this.#outdate(nodeName);
  }
}
