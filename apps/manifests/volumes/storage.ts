// The cluster's storage objects, the pods that use each claim, and what has been chosen for claims that are not bound.

import { MultiMap } from "../multimap.js";
import { fullNameOf } from "../objects.js";
import { Table } from "../table.js";
import {
  type Claim,
  type CsiDriver,
  type CsiNode,
  claimKeyOf,
  classNameOf,
  isBound,
  isKeptFor,
  type PodVolumes,
  type StorageCapacity,
  type StorageClass,
  selectedNodeOf,
  type Volume,
  type VolumeAttachment,
} from "./objects.js";

/** How a claim is to be bound: to this volume, or without one, to a new volume for the node. Both are as they were read. */
export interface VolumeChoice {
  readonly claim: Claim;
  readonly volume: Volume | undefined;
  readonly node: string;
}

export interface VolumeUser {
  readonly node: string;
  readonly volumes: PodVolumes;
  readonly choices: VolumeChoice[];
}

export type Progress = "pending" | "bound" | { failure: string };

export class Storage {
  readonly claims = new Table<Claim>("namespace");
  readonly volumes = new Table<Volume>("cluster");
  readonly classes = new Table<StorageClass>("cluster");
  readonly csiNodes = new Table<CsiNode>("cluster");
  readonly drivers = new Table<CsiDriver>("cluster");
  readonly capacities = new Table<StorageCapacity>("namespace");
  readonly attachments = new Table<VolumeAttachment>("cluster");
  readonly #usersByClaim = new MultiMap<string, VolumeUser>();
  readonly #volumesByClaim = new MultiMap<string, Volume>();
  readonly #unclaimedByClass = new MultiMap<string, Volume>();
  /** By volume: the choices of pods that hold room. The objects show a choice only some time after it is made. */
  readonly #choicesByVolume = new MultiMap<string, VolumeChoice>();

  constructor() {
    this.volumes.onChange((before, after) => {
      if (before) this.#index("delete", before);
      if (after) this.#index("add", after);
    });
  }

  add(user: VolumeUser): void {
    this.#update("add", user);
  }

  delete(user: VolumeUser): void {
    this.#update("delete", user);
  }

  usersOf(claimKey: string): ReadonlySet<VolumeUser> {
    return this.#usersByClaim.get(claimKey);
  }

  /** The node for which the claim's volume is being made. */
  nodeSelectedFor(claim: Claim): string | undefined {
    const choice = this.#choiceFor(claim);
    return selectedNodeOf(claim) ?? (choice?.volume ? undefined : choice?.node);
  }

  /** The volumes that name the claim, or else one that another pod has chosen for it. */
  volumesKeptFor(claim: Claim): Volume[] {
    const named = [...this.#volumesByClaim.get(fullNameOf(claim))].filter((volume) => isKeptFor(volume, claim));
    const chosen = this.volumes.get(this.#choiceFor(claim)?.volume?.metadata.name);
    return named.length === 0 && chosen && !chosen.spec.claimRef ? [chosen] : named;
  }

  unclaimedVolumes(className: string): Volume[] {
    const isFree = ({ metadata }: Volume): boolean => this.#choicesByVolume.get(metadata.name).size === 0;
    return [...this.#unclaimedByClass.get(className)].filter(isFree);
  }

  /** Whether one of the claims is halfway to being bound, as after a restart. */
  isBinding({ claims }: PodVolumes): boolean {
    return claims.some(({ key }) => {
      const claim = this.claims.get(key);
      return claim && !isBound(claim) && (selectedNodeOf(claim) || this.#volumesByClaim.get(key).size > 0);
    });
  }

  /**
   * A choice is written on condition that the object is as it was read. So any newer version either shows the choice,
   * or means that it has failed or been undone.
   */
  progressOf({ claim: read, volume: chosen, node }: VolumeChoice): Progress {
    const name = fullNameOf(read);
    const claim = this.claims.get(name);
    if (!claim || claim.metadata.uid !== read.metadata.uid) return { failure: `the claim ${name} was deleted` };
    if (isBound(claim)) return this.volumes.get(claim.spec.volumeName) ? "bound" : "pending";
    if (!chosen) {
      if (claim === read || selectedNodeOf(claim) === node) return "pending";
      return { failure: `no volume was provisioned for the claim ${name} on ${node}` };
    }
    const volume = this.volumes.get(chosen.metadata.name);
    if (volume && (volume === chosen || isKeptFor(volume, claim))) return "pending";
    return { failure: `the volume ${chosen.metadata.name} changed before the claim ${name} got it` };
  }

  #choiceFor({ metadata }: Claim): VolumeChoice | undefined {
    for (const { choices } of this.usersOf(fullNameOf({ metadata }))) {
      const choice = choices.find(
        ({ claim }) => claim.metadata.uid === metadata.uid && claim.metadata.name === metadata.name,
      );
      if (choice) return choice;
    }
    return undefined;
  }

  #update(change: "add" | "delete", user: VolumeUser): void {
    for (const { key } of user.volumes.claims) this.#usersByClaim[change](key, user);
    for (const choice of user.choices) {
      if (choice.volume) this.#choicesByVolume[change](choice.volume.metadata.name, choice);
    }
  }

  #index(change: "add" | "delete", volume: Volume): void {
    const claimKey = claimKeyOf(volume);
    if (claimKey === undefined) this.#unclaimedByClass[change](classNameOf(volume), volume);
    else this.#volumesByClaim[change](claimKey, volume);
  }
}
