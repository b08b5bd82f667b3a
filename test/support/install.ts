// Gets the package the ways that users do.

import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { outputOf, ROOT, writeFiles } from "./programs.js";

/** Returns the tarball's path. */
export function pack(folder) {
  const name = outputOf(ROOT, "npm", ["pack", "--silent", "--pack-destination", folder]);
  return join(folder, name.trim());
}

/** Makes the folder a project that depends on `source`, which is anything that `npm install` takes. */
export function install(folder, source) {
  writeFiles(folder, { "package.json": { private: true, type: "module" } });
  outputOf(folder, "npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", source]);
}

/** Makes the folder a repository of the present source, committed or not, with nothing installed or built. */
export function copyRepository(folder) {
  const files = outputOf(ROOT, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).split("\0");
  for (const file of files) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  }
  const settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  outputOf(folder, "git", ["init"]);
  outputOf(folder, "git", ["add", "--all"]);
  outputOf(folder, "git", [...settings, "commit", "--message", "Copy the source"]);
}

/** What a program's `// =>` comments say that it prints. */
export function promisedOutput(code) {
  return Array.from(code.matchAll(/\/\/ => (.*)/g), ([, line]) => `${line}\n`).join("");
}

/** The first JavaScript example of a page, and what it should print. */
export function firstExample(page) {
  const [, code] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, page), "utf8"));
  return { code, printed: promisedOutput(code) };
}
