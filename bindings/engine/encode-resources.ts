import { MAX_DEVICES, MAX_RESOURCES, MAX_SIZED_RESOURCES } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { type Field, fieldOf, invalid, pastLimit } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import {
  checkFields,
  checkList,
  checkName,
  checkObject,
  checkWhole,
  copyFields,
  type Fields,
  isObject,
} from "./check.js";
import { checkQuantity, knownQuantity } from "./quantity.js";

const MOST_DEMAND_WORDS = 1 + 3 * MAX_RESOURCES;

export const DEVICE_FIELDS = ["devices", "size"];
const CAPACITY_FIELDS = [...DEVICE_FIELDS, "sizes"];

export function resourceId(core: Core, name: string, field: Field): Address {
  return core.names.resources.get(name) ?? core.names.addResource(checkName(name, fieldOf(field, name)));
}

export function tooManyResources(field: Field, resources: object): Error {
  return pastLimit(field, Object.keys(resources).length, MAX_RESOURCES, "resources");
}

/** `size` is undefined where the amount gives none. A plain quantity has no `devices`. */
function checkAmount(
  amount: unknown,
  field: Field,
  known = DEVICE_FIELDS,
): { devices: number | undefined; size: number | undefined } {
  if (!isObject(amount)) return { devices: undefined, size: checkQuantity(amount, field) };
  const { devices, size } = checkFields(amount, field, known);
  return {
    devices: checkWhole(devices, fieldOf(field, "devices")),
    size: size === undefined ? undefined : checkQuantity(size, fieldOf(field, "size")),
  };
}

/** Returns whether the amount asks for anything. */
function writeAnyDemand(core: Core, name: string, position: number, amount: unknown): boolean {
  if (amount === undefined) return false;
  const id = core.names.recentResource(position, name) ?? resourceId(core, name, "resources");
  core.names.noteResource(position, name, id);
  const known = knownQuantity(amount);
  if (known !== undefined) {
    if (known > 0) core.inbox.writeTwo(id, known);
    return known > 0;
  }
  const { devices, size } = checkAmount(amount, fieldOf("resources", name));
  if (devices === 0 || size === 0) return false;
  if (devices === undefined) core.inbox.writeTwo(id, size as number);
  else core.inbox.writeThree(id, -devices, size ?? 0);
  return true;
}

/**
 * What a task asks for. A request of 0 is left out.
 *
 * This is half of the cost of encoding a task, and V8 may inline nothing into it. So it makes no call for a number under
 * the name that the last task had there.
 */
export function writeDemands(core: Core, value: unknown): void {
  const resources = (value as Fields)?.constructor === Object ? (value as Fields) : checkObject(value, "resources");
  const inbox = core.inbox;
  const { recentNames, recentResources } = core.names;
  inbox.makeRoom(MOST_DEMAND_WORDS);
  const countAt = inbox.length;
  let at = countAt + 1;
  let count = 0;
  for (const name in resources) {
    const amount = resources[name];
    if (typeof amount === "number" && amount > 0 && count < recentNames.length && name === recentNames[count]) {
      inbox.words[at++] = recentResources[count++] as Address;
      inbox.words[at++] = amount;
      continue;
    }
    inbox.length = at;
    if (writeAnyDemand(core, name, count, amount) && ++count > MAX_RESOURCES)
      throw tooManyResources("resources", resources);
    at = inbox.length;
  }
  inbox.words[countAt] = count;
  inbox.length = at;
}

function checkSize(size: unknown, field: Field): number {
  const quantity = checkQuantity(size, field);
  if (quantity === Number.POSITIVE_INFINITY) throw invalid(field, "a finite quantity", quantity);
  return quantity;
}

function writeSizes(core: Core, id: Address, { devices, size, sizes }: Fields, field: Field): void {
  const path = fieldOf(field, "sizes");
  if (size !== undefined) throw invalid(path, "either size or sizes", sizes);
  const listed = checkList(sizes, path, MAX_DEVICES);
  if (listed.length !== devices) throw invalid(path, `a size for each of ${devices} devices`, sizes);
  core.inbox.writeTwo(id, -listed.length);
  for (const [index, entry] of listed.entries()) core.inbox.write(checkSize(entry, fieldOf(path, index)));
  // No devices are an amount of 0.
  if (devices === 0) core.inbox.write(0);
}

/** Returns whether it lists its devices' sizes. */
function writeCapacity(core: Core, name: string, amount: unknown): boolean {
  const id = resourceId(core, name, "resources");
  const quantity = knownQuantity(amount);
  if (quantity !== undefined) {
    core.quotable.push([name, amount]);
    core.inbox.writeThree(id, 0, quantity);
    return false;
  }
  const field = fieldOf("resources", name);
  const given = isObject(amount) ? copyFields(amount, CAPACITY_FIELDS) : amount;
  const { devices, size = 1 } = checkAmount(given, field, CAPACITY_FIELDS);
  const hasSizes = isObject(given) && given.sizes !== undefined;
  core.quotable.push([name, given]);
  if (devices !== undefined && devices > MAX_DEVICES)
    throw pastLimit(fieldOf(field, "devices"), devices, MAX_DEVICES, "devices");
  if (devices !== undefined) checkSize(size, fieldOf(field, "size"));
  if (hasSizes) writeSizes(core, id, given, field);
  else if (devices === 0 || size === 0) core.inbox.writeThree(id, 0, 0);
  else core.inbox.writeThree(id, devices ?? 0, size);
  return hasSizes;
}

/** What a worker has. */
export function writeCapacities(core: Core, value: unknown): void {
  const resources = checkObject(value, "resources");
  const countAt = core.inbox.skip();
  let count = 0;
  let sized = 0;
  core.quotable = [];
  for (const name in resources) {
    const amount = resources[name];
    if (amount === undefined) continue;
    if (++count > MAX_RESOURCES) throw tooManyResources("resources", resources);
    if (writeCapacity(core, name, amount) && ++sized > MAX_SIZED_RESOURCES)
      throw pastLimit("resources", sized, MAX_SIZED_RESOURCES, "resources with sizes");
  }
  core.inbox.fill(countAt, count);
}

/** A list of device numbers as the two halves of a 64-bit set. */
function deviceSet(numbers: readonly unknown[], field: Field): [low: number, high: number] {
  const halves: [number, number] = [0, 0];
  for (const [index, entry] of numbers.entries()) {
    const device = checkWhole(entry, fieldOf(field, index));
    if (device >= MAX_DEVICES) throw invalid(fieldOf(field, index), "one of the worker's devices", device);
    if (numbers.indexOf(device) !== index) throw invalid(fieldOf(field, index), "each device once", device);
    halves[device < 32 ? 0 : 1] += 2 ** (device % 32);
  }
  return halves;
}

/** The devices that an adopted task is on. An empty list says nothing. */
export function writeNamedDevices(core: Core, value: unknown): void {
  const named = value === undefined ? {} : checkObject(value, "devices");
  const countAt = core.inbox.skip();
  let count = 0;
  core.quotable = [];
  for (const name in named) {
    const given = named[name];
    if (given === undefined) continue;
    const field = fieldOf("devices", name);
    const numbers = checkList(given, field, MAX_DEVICES);
    const [low, high] = deviceSet(numbers, field);
    core.quotable.push([name, numbers]);
    if (low + high === 0) continue;
    if (++count > MAX_RESOURCES) throw tooManyResources("devices", named);
    core.inbox.writeThree(resourceId(core, name, "devices"), low, high);
  }
  core.inbox.fill(countAt, count);
}
