// Lists a built package's public names, one a line: its exports, its classes' members, and its commands' flags.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

type Class = (new () => unknown) & { prototype: object };

const BUILT_IN_MEMBERS = new Set(["constructor", "length", "name", "prototype"]);
/** Node's and BullMQ's classes, whose members are not ours to promise. */
const FOREIGN_CLASSES = new Set(["Object", "Error", "EventEmitter", "Worker"]);

export function manifestOf(checkout: string) {
  return JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
}

export function commandOf(checkout: string): string {
  return join(checkout, manifestOf(checkout).bin.taskfit);
}

function isClass(value: unknown): value is Class {
  return typeof value === "function" && /^class\b/.test(String(value));
}

function foreignBaseOf(value: Class): Class {
  const base = Object.getPrototypeOf(value.prototype).constructor;
  return FOREIGN_CLASSES.has(base.name) ? base : foreignBaseOf(base);
}

/** Every object has a `toString`, so a class's own is its own. */
function isFrom(foreign: object, name: string): boolean {
  return name in foreign && !(name in Object.prototype);
}

/** Inherited members count, so that a method may move to a base class. What `foreign` has does not, even if overridden. */
function membersOf(owner: object, foreign: object): string[] {
  if (owner === foreign || owner === Function.prototype) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(([name]) => !BUILT_IN_MEMBERS.has(name) && !isFrom(foreign, name))
    .map(([name, { value }]) => (typeof value === "function" ? `${name}()` : name));
  return [...own, ...membersOf(Object.getPrototypeOf(owner), foreign)];
}

export function describeExport(name: string, value: unknown): string[] {
  if (!isClass(value)) return [`${typeof value} ${name}`];
  const base = foreignBaseOf(value);
  return [
    `class ${name}, whose name is ${value.name}`,
    ...(base.name === "Object" ? [] : [`class ${name} extends ${base.name}`]),
    ...membersOf(value, base).map((member) => `${name}.${member}`),
    ...membersOf(value.prototype, base.prototype).map((member) => `${name}#${member}`),
  ];
}

async function describeEntry(url: string): Promise<string[]> {
  if (!existsSync(fileURLToPath(url))) return [];
  if (!/\.m?js$/.test(url)) return ["a file"];
  const exported = await import(url);
  return Object.entries(exported).flatMap(([name, value]) => describeExport(name, value));
}

/** The URL that Node gives a program that imports each. */
function resolveIn(checkout: string, specifiers: string[]): string[] {
  const program = `for (const name of ${JSON.stringify(specifiers)}) console.log(import.meta.resolve(name))`;
  const args = ["--input-type=module", "--eval", program];
  return execFileSync(process.execPath, args, { cwd: checkout, encoding: "utf8" }).trim().split("\n");
}

export async function listExports(checkout: string): Promise<string[]> {
  const entries = Object.keys(manifestOf(checkout).exports).map((path) => `taskfit${path.slice(1)}`);
  const lines: string[] = [];
  for (const [position, url] of resolveIn(checkout, entries).entries()) {
    const described = await describeEntry(url);
    lines.push(...described.map((line) => `${entries[position]}: ${line}`));
  }
  return lines.sort();
}

/** The first column of one section of a command's help. */
function termsUnder(heading: string, help: string): string[] {
  const section = help.split("\n\n").find((part) => part.startsWith(heading)) ?? "";
  return [...section.matchAll(/^ {2}(\S.*?)(?: {2}|$)/gm)].map(([, term]) => term as string);
}

function flagsIn(help: string): string[] {
  return termsUnder("Options:", help).flatMap((term) => {
    const value = term.includes("<") ? " VALUE" : "";
    return [...term.matchAll(/(?<=^| )--?[\w-]+/g)].map(([flag]) => flag + value);
  });
}

export function listFlags(checkout: string): string[] {
  const helpOf = (...command: string[]): string =>
    execFileSync(process.execPath, [commandOf(checkout), ...command, "--help"], { encoding: "utf8" });
  const overview = helpOf();
  const commands = termsUnder("Commands:", overview).map((term) => term.split(" ")[0] as string);
  const flags = commands
    .filter((command) => command !== "help")
    .flatMap((command) => flagsIn(helpOf(command)).map((flag) => `${command} ${flag}`));
  return [...flagsIn(overview), ...commands, ...flags].map((line) => `taskfit ${line}`).sort();
}
