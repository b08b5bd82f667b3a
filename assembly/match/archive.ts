import { Name } from "../model/names";
import { NameKind, Refusal } from "../protocol";
import { refuse } from "../support/host";

/**
 * Where a policy saves what it has learned, and reads it back: a snapshot, or a checkpoint of the transaction.
 *
 * The policy passes each value through, and keeps what comes out. That is the value itself while it is saved, and the
 * saved one while it is read. So one function does both, and the two cannot disagree.
 */
@unmanaged
export class Archive {
  isReading: bool;
  passFloats: (archive: Archive, address: usize, count: i32) => void;
  passCount: (archive: Archive, value: i32, most: i32) => i32;
  passName: (archive: Archive, name: Name | null, kind: NameKind) => Name | null;
  private held: f64;

  /** So many doubles in memory, in place. */
  floats(address: usize, count: i32): void {
    this.passFloats(this, address, count);
  }

  float(value: f64): f64 {
    this.held = value;
    this.floats(changetype<usize>(this) + offsetof<Archive>("held"), 1);
    return this.held;
  }

  /** A whole number from 0 to `most`. */
  count(value: i32, most: i32): i32 {
    return this.passCount(this, value, most);
  }

  /** A name that the policy has retained, or null. One that is read comes retained, in place of the old one. */
  optionalName<T>(name: T | null, kind: NameKind): T | null {
    return changetype<T | null>(this.passName(this, changetype<Name | null>(name), kind));
  }

  name<T>(name: T, kind: NameKind): T {
    const passed = this.passName(this, changetype<Name | null>(name), kind);
    this.expect(passed !== null);
    return changetype<T>(passed);
  }

  /** A snapshot may hold anything. This refuses one in which something does not hold. */
  expect(holds: bool): void {
    if (!holds && this.isReading) refuse(Refusal.BadSnapshot, 0);
  }
}
