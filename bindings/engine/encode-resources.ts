import { MAX_DEVICES, MAX_RESOURCES } from "../../assembly/protocol.js";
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

export function resourceId(core: Core, name: string, field: Field): Address {
  return core.names.resources.get(name) ?? core.names.addResource(checkName(name, fieldOf(field, name)));
}

export function tooManyResources(field: Field, resources: object): Error {
  return pastLimit(field, Object.keys(resources).length, MAX_RESOURCES, "resources");
}

/** `size` is undefined where the amount gives none. A plain quantity has no `devices`. */
function checkAmount(amount: unknown, field: Field): { devices: number | undefined; size: number | undefined } {
  if (!isObject(amount)) return { devices: undefined, size: checkQuantity(amount, field) };
  const { devices, size } = checkFields(amount, field, DEVICE_FIELDS);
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

function writeCapacity(core: Core, name: string, amount: unknown): void {
  const id = resourceId(core, name, "resources");
  const quantity = knownQuantity(amount);
  if (quantity !== undefined) {
    core.quotable.push([name, amount]);
    core.inbox.writeThree(id, 0, quantity);
    return;
  }
  const field = fieldOf("resources", name);
  const given = isObject(amount) ? copyFields(amount, DEVICE_FIELDS) : amount;
  const { devices, size = 1 } = checkAmount(given, field);
  core.quotable.push([name, given]);
  if (devices !== undefined && devices > MAX_DEVICES)
    throw pastLimit(fieldOf(field, "devices"), devices, MAX_DEVICES, "devices");
  if (devices !== undefined && size === Number.POSITIVE_INFINITY)
    throw invalid(fieldOf(field, "size"), "a finite quantity", size);
  if (devices === 0 || size === 0) core.inbox.writeThree(id, 0, 0);
  else core.inbox.writeThree(id, devices ?? 0, size);
}

/** What a worker has. */
export function writeCapacities(core: Core, value: unknown): void {
  const resources = checkObject(value, "resources");
  const countAt = core.inbox.skip();
  let count = 0;
  core.quotable = [];
  for (const name in resources) {
    const amount = resources[name];
    if (amount === undefined) continue;
    if (++count > MAX_RESOURCES) throw tooManyResources("resources", resources);
    writeCapacity(core, name, amount);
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
