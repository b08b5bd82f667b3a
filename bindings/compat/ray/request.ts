// Requests and leases in normal form.

import { errorAt, fieldOf, invalid } from "../../core/errors.js";
import { checkBoolean, checkFields, checkLength, checkObject, type Fields, isObject } from "../../engine/check.js";
import { MAX_BATCH } from "../../engine/limits.js";
import { setEntry } from "../../engine/records.js";
import { checkString, isAmount, notAnAmount } from "../common/check.js";
import type { AcquiredResources, Resources } from "./types.js";

export const DEFAULT_STRATEGY = "PACK";

/** A lease and a description are requests too, as far as their types go. */
const FIELDS = ["bundles", "strategy", "headBundleIsEmpty", "headCpus", "requiredResources"];

/** A copy, without the amounts of 0. */
function readBundle(bundle: unknown, index: number): Resources {
  if (!isObject(bundle)) throw invalid(fieldOf("bundles", index), "an object", bundle);
  const copy: Resources = {};
  for (const name in bundle) {
    const amount = bundle[name];
    if (amount === 0 || amount === undefined) continue;
    if (!isAmount(amount)) throw notAnAmount(fieldOf("bundles", index), name, amount);
    setEntry(copy, name, amount);
  }
  return copy;
}

function readBundles(value: unknown): Resources[] {
  const count = checkLength(value, "bundles", MAX_BATCH);
  if (count === 0) throw errorAt("bundles", "invalid-input", "expected at least one, got none");
  // Unlike `map`, this visits holes.
  const bundles: Resources[] = new Array(count);
  for (let index = 0; index < count; index++) bundles[index] = readBundle((value as unknown[])[index], index);
  return bundles;
}

/** A request's fields, of which only the names are checked. */
export function fieldsOf(request: unknown): Fields {
  return checkFields(request, "", FIELDS, "request");
}

export function copyOf({ bundles, strategy, headBundleIsEmpty }: AcquiredResources): AcquiredResources {
  return { bundles: bundles.map((bundle) => ({ ...bundle })), strategy, headBundleIsEmpty };
}

/** A lease is in normal form already, so an empty first bundle stays. */
export function readLease(lease: unknown): AcquiredResources {
  const { bundles, strategy, headBundleIsEmpty } = checkObject(lease, "lease");
  return {
    bundles: readBundles(bundles),
    strategy: checkString(strategy, "strategy"),
    headBundleIsEmpty: checkBoolean(headBundleIsEmpty, "headBundleIsEmpty"),
  };
}

export function normalise(request: unknown): AcquiredResources {
  const fields = fieldsOf(request);
  if (checkBoolean(fields.headBundleIsEmpty ?? false, "headBundleIsEmpty")) return readLease(request);
  const bundles = readBundles(fields.bundles);
  const strategy = fields.strategy === undefined ? DEFAULT_STRATEGY : checkString(fields.strategy, "strategy");
  const headBundleIsEmpty = Object.keys(bundles[0] as Resources).length === 0;
  if (headBundleIsEmpty) bundles.shift();
  if (bundles.length === 0) throw errorAt(fieldOf("bundles", 0), "invalid-input", "the only bundle asks for nothing");
  return { bundles, strategy, headBundleIsEmpty };
}
