// Gets the package the ways that users do.

import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { outputOf, ROOT, writeFiles } from "./programs.js";

/** Returns the tarball's path. */
export function pack(folder) {
  const name = outputOf(ROOT, "npm", ["pack", "--silent", "--pack-destination", folder]);
  return join(folder, name.trim());
}

/** Makes the folder a project that depends on `sources`, which are anything that `npm install` takes. */
export function install(folder, ...sources) {
  writeFiles(folder, { "package.json": { private: true, type: "module" } });
  outputOf(folder, "npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...sources]);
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

/** Every JavaScript example in the README and the manual that says what it prints. */
export function manualExamples() {
  const pages = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
  return ["README.md", ...pages.map((name) => `docs/${name}`)].flatMap((page) => {
    const blocks = readFileSync(join(ROOT, page), "utf8").matchAll(/```js\n(.*?)```/gs);
    const examples = Array.from(blocks, ([, code]) => ({ page, code, printed: promisedOutput(code) }));
    return examples.filter(({ printed }) => printed !== "");
  });
}
