// Lines fall into a few hundred classes by what they need, so that a set of bits can say what any number of tenant queues
// wait for. While there are classes to spare, each has lines of just the same amounts.

import { allocateZeroed } from "../support/heap";
import { Audience } from "./audience";
import { Vector } from "./vector";

export const MAX_CLASSES = 256;
/** An audience that has no class is known only by a hash of its anchor. Those have the bits after the classes'. */
export const ANCHOR_BUCKETS = 128;

/** Its vector is the lowest of its lines'. */
@unmanaged
export class NeedClass extends Vector {
  audience: Audience;
  /** 0 if it is not in use. */
  leafCount: i32;
}

let classes: usize = 0;
let classCount = 0;

export function makeRoomForClasses(): void {
  if (!classes) classes = allocateZeroed(MAX_CLASSES * offsetof<NeedClass>());
}

export function classAt(index: i32): NeedClass {
  return changetype<NeedClass>(classes + <usize>index * offsetof<NeedClass>());
}

/** The first bucket is for those that have no anchor. */
export function bucketOf(anchor: usize): i32 {
  return MAX_CLASSES + (anchor ? 1 + <i32>(((<u32>anchor * 0x9e37_79b1) >> 8) % (ANCHOR_BUCKETS - 1)) : 0);
}

function openClass(index: i32, audience: Audience): i32 {
  classAt(index).audience = audience;
  classAt(index).fill(Infinity);
  classCount = max(classCount, index + 1);
  return index;
}

function nearestClass(audience: Audience, vector: Vector): i32 {
  let nearest = -1;
  let least = Infinity;
  for (let index = 0; index < classCount; index++) {
    const distance = classAt(index).audience === audience ? classAt(index).distanceTo(vector) : Infinity;
    if (distance < least) nearest = index;
    least = min(least, distance);
  }
  return nearest;
}

function chooseClass(audience: Audience, vector: Vector): i32 {
  let spare = classCount;
  for (let index = 0; index < classCount; index++) {
    const needClass = classAt(index);
    if (needClass.leafCount === 0) spare = min(spare, index);
    else if (needClass.audience === audience && needClass.hasAmountsOf(vector)) return index;
  }
  return spare < MAX_CLASSES ? openClass(spare, audience) : nearestClass(audience, vector);
}

/** Returns the bit that stands for a leaf until `leaveClass`. The leaf keeps the audience alive. */
export function joinClass(audience: Audience, vector: Vector): i32 {
  const index = chooseClass(audience, vector);
  if (index < 0) return bucketOf(audience.anchor);
  classAt(index).lowerTo(vector);
  classAt(index).leafCount++;
  return index;
}

export function leaveClass(bit: i32): void {
  if (bit < MAX_CLASSES) classAt(bit).leafCount--;
}

export const CLASS_WORDS = (MAX_CLASSES + ANCHOR_BUCKETS) / 64;

/** A set of classes and buckets. */
@unmanaged
export class ClassSet {
  first: v128;
  second: v128;
  third: v128;

  word(index: i32): u64 {
    return load<u64>(changetype<usize>(this) + <usize>index * sizeof<u64>());
  }

  set(bit: i32, isMember: bool): void {
    const mask = (<u64>1) << bit;
    const word = this.word(bit >> 6);
    store<u64>(changetype<usize>(this) + <usize>(bit >> 6) * sizeof<u64>(), isMember ? word | mask : word & ~mask);
  }

  addAll(index: i32, bits: u64): void {
    store<u64>(changetype<usize>(this) + <usize>index * sizeof<u64>(), this.word(index) | bits);
  }

  clear(): void {
    this.first = i32x4.splat(0);
    this.second = i32x4.splat(0);
    this.third = i32x4.splat(0);
  }

  /** @inline */
  meets(other: ClassSet): bool {
    const common = v128.or(v128.and(this.first, other.first), v128.and(this.second, other.second));
    return v128.any_true(v128.or(common, v128.and(this.third, other.third)));
  }
}
