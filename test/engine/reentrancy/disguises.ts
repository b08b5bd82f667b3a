// Arguments that run a caller's code when they are looked at. Each disguise takes a list of plain arguments, and a
// function to call at every access.

import { isNested, replaced, valueAt } from "../../support/nested.js";

const TRAPS = ["get", "has", "ownKeys", "getOwnPropertyDescriptor", "getPrototypeOf"];

/** It sees every access: to fields, `length`, `Symbol.iterator`, `Symbol.toStringTag`, `toJSON` and the rest. */
export function watched(target, onAccess, wrap = (value) => value) {
  const trapOf =
    (name) =>
    (...args) => {
      onAccess();
      const result = Reflect[name](...args);
      return name === "get" ? wrap(result) : result;
    };
  return new Proxy(target, Object.fromEntries(TRAPS.map((name) => [name, trapOf(name)])));
}

function asProxies(value, onAccess) {
  return isNested(value) ? watched(value, onAccess, (part) => asProxies(part, onAccess)) : value;
}

function shallowCopy(value) {
  return Array.isArray(value) ? [...value] : { ...value };
}

function asGetters(value, onAccess) {
  if (!isNested(value)) return value;
  const copy = shallowCopy(value);
  for (const key of Object.keys(value)) {
    const get = () => {
      onAccess();
      return asGetters(value[key], onAccess);
    };
    Object.defineProperty(copy, key, { get });
  }
  return copy;
}

export const DISGUISES = {
  proxies: (args, onAccess) => args.map((value) => asProxies(value, onAccess)),
  getters: (args, onAccess) => args.map((value) => asGetters(value, onAccess)),
};

/** The value at the path becomes an object that converts to it. */
export function convertibleAt(path) {
  return (args, onAccess) => {
    const convert = () => {
      onAccess();
      return valueAt(args, path);
    };
    return replaced(args, path, watched({ toString: convert, valueOf: convert, toJSON: convert }, onAccess));
  };
}

/** The arguments, with a getter at the path. */
export function withGetterAt(args, path, get) {
  const parent = shallowCopy(valueAt(args, path.slice(0, -1)));
  Object.defineProperty(parent, path.at(-1), { get });
  return replaced(args, path.slice(0, -1), parent);
}
