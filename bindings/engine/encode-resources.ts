import { MAX_DEVICES, MAX_RESOURCES } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { type Field, fieldOf, invalid, pastLimit } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import { checkFields, checkList, checkName, checkObject, checkWhole, copyFields, isObject } from "./check.js";
import { checkQuantity, knownQuantity } from "./quantity.js";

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
function writeUnusualDemand(core: Core, id: Address, amount: unknown, field: Field): boolean {
  const { devices, size } = checkAmount(amount, field);
  if (devices === 0 || size === 0) return false;
  core.inbox.writeThree(id, devices ?? 0, size ?? 0);
  return true;
}

function resourceAt(core: Core, name: string, position: number): Address {
  const { recentNames, recentResources } = core.names;
  if (position < recentNames.length && recentNames[position] === name) return recentResources[position] as Address;
  const id = resourceId(core, name, "resources");
  if (position <= recentNames.length) {
    recentNames[position] = name;
    recentResources[position] = id;
  }
  return id;
}

/** Returns whether the amount asks for anything. */
function writeDemand(core: Core, id: Address, name: string, amount: unknown): boolean {
  const quantity = knownQuantity(amount);
  if (quantity === undefined) return writeUnusualDemand(core, id, amount, fieldOf("resources", name));
  if (quantity > 0) core.inbox.writeThree(id, 0, quantity);
  return quantity > 0;
}

/** What a task asks for. A request of 0 is left out. */
export function writeDemands(core: Core, value: unknown): void {
  const resources = checkObject(value, "resources");
  const countAt = core.inbox.skip();
  let position = 0;
  let count = 0;
  for (const name in resources) {
    const amount = resources[name];
    if (amount === undefined) continue;
    if (!writeDemand(core, resourceAt(core, name, position++), name, amount)) continue;
    if (++count > MAX_RESOURCES) throw tooManyResources("resources", resources);
  }
  core.inbox.fill(countAt, count);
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
