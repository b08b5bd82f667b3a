// Lists a built package's public names, one a line: its exports, its classes' members, and its commands' flags.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

type Class = (new () => unknown) & { prototype: object };

const BUILT_IN_MEMBERS = new Set(["constructor", "length", "name", "prototype"]);

export function manifestOf(checkout: string) {
  return JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
}

export function commandOf(checkout: string): string {
  return join(checkout, manifestOf(checkout).bin.taskfit);
}

function isClass(value: unknown): value is Class {
  return typeof value === "function" && /^class\b/.test(String(value));
}

/** Inherited members count, so that a method may move to a base class. */
function membersOf(owner: object): string[] {
  if ([Object.prototype, Function.prototype, Error, Error.prototype].includes(owner)) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(([name]) => !BUILT_IN_MEMBERS.has(name))
    .map(([name, { value }]) => (typeof value === "function" ? `${name}()` : name));
  return [...own, ...membersOf(Object.getPrototypeOf(owner))];
}

function describeExport(name: string, value: unknown): string[] {
  if (!isClass(value)) return [`${typeof value} ${name}`];
  return [
    `class ${name}, whose name is ${value.name}`,
    ...(value.prototype instanceof Error ? [`class ${name} extends Error`] : []),
    ...membersOf(value).map((member) => `${name}.${member}`),
    ...membersOf(value.prototype).map((member) => `${name}#${member}`),
  ];
}

async function describeEntry(file: string): Promise<string[]> {
  if (!existsSync(file)) return [];
  if (!file.endsWith(".js")) return ["a file"];
  const exported = await import(pathToFileURL(file).href);
  return Object.entries(exported).flatMap(([name, value]) => describeExport(name, value));
}

export async function listExports(checkout: string): Promise<string[]> {
  const entries: Record<string, string | { default: string }> = manifestOf(checkout).exports;
  const lines: string[] = [];
  for (const [path, target] of Object.entries(entries)) {
    const described = await describeEntry(join(checkout, typeof target === "string" ? target : target.default));
    lines.push(...described.map((line) => `taskfit${path.slice(1)}: ${line}`));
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
