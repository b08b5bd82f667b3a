// Every link from one of the repository's pages to a file or a heading must lead somewhere.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "../support/programs.js";

const MANUAL = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

function proseOf(page) {
  return readFileSync(join(ROOT, page), "utf8").replace(/^```.*?^```/gms, "");
}

/** As GitHub makes them from headings. */
function anchorsOf(page) {
  const titles = proseOf(page).match(/(?<=^#+ ).*/gm) ?? [];
  const slugs = titles.map((title) => title.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, ""));
  return slugs.map((slug) => slug.replaceAll(" ", "-"));
}

function localLinksOf(page) {
  const links = proseOf(page).match(/(?<=\]\()[^)\s]+/g) ?? [];
  return links.filter((link) => !/^https?:/.test(link));
}

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split("#");
  const target = path === "" ? page : join(dirname(page), path);
  if (!existsSync(join(ROOT, target))) return false;
  return anchor === undefined || anchorsOf(target).includes(anchor);
}

it.each(["README.md", "test/promises/README.md", ...MANUAL])("%s has no broken link", (page) => {
  expect(localLinksOf(page).filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

it("the README links to every page of the manual", () => {
  expect(localLinksOf("README.md")).toEqual(expect.arrayContaining(MANUAL));
});
