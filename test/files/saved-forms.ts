// The ways in which editors and spreadsheets save the same content.

const utf8 = (text) => Buffer.from(text);
const utf16 = (text) => Buffer.from(text, "utf16le");
const crlf = (text) => text.replaceAll("\n", "\r\n");

/** From text to bytes, for any kind of file. */
export const ENCODINGS = {
  "as UTF-8": utf8,
  "with a byte-order mark": (text) => utf8(`\ufeff${text}`),
  "as UTF-16LE": (text) => utf16(`\ufeff${crlf(text)}`),
  "as UTF-16BE": (text) => utf16(`\ufeff${text}`).swap16(),
  "as UTF-16 with no mark": utf16,
  // Latin-1 has the same bytes, but for the euro sign.
  "as Windows-1252": (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1"),
  "with CRLF": (text) => utf8(crlf(text)),
  "with CR": (text) => utf8(text.replaceAll("\n", "\r")),
  "with empty lines": (text) => utf8(`\n${text.replaceAll("\n", "\n\n")}`),
  "with no last line end": (text) => utf8(text.trimEnd()),
};

export function join(rows, separator = ",") {
  const quoted = (cell) => (cell.includes(separator) ? `"${cell}"` : cell);
  return rows.map((row) => `${row.map(quoted).join(separator)}\n`).join("");
}

const withCells = (rows, change) => rows.map((row) => row.map(change));
const withHeader = ([header, ...rows], change) => [header.map(change), ...rows];
const decimalCommas = (rows) => withCells(rows, (cell) => cell.replace(/(?<=^\W?\d+)\.(?=\d)/, ","));
const emptyRow = ([header]) => header.map(() => "");

/** From rows of cells to text. */
export const LAYOUTS = {
  "with semicolons": (rows) => join(rows, ";"),
  "with tabs": (rows) => join(rows, "\t"),
  "with bars": (rows) => join(rows, "|"),
  "with a sep= line": (rows) => `sep=;\n${join(rows, ";")}`,
  "with semicolons and decimal commas": (rows) => join(decimalCommas(rows), ";"),
  "with commas and decimal commas": (rows) => join(decimalCommas(rows)),
  "with every cell in quotes": (rows) => rows.map((row) => `"${row.join('","')}"\n`).join(""),
  "with rows of empty cells": (rows) => join(rows.flatMap((row) => [emptyRow(rows), row])),
  "with a separator ending each row": (rows) => join(rows.map((row) => [...row, ""])),
  "with a title above": (rows) => `Cluster inventory, March\n\n${join(rows)}`,
  "with a title in a padded row": (rows) => join([["Inventory", ...emptyRow(rows).slice(1)], ...rows], ";"),
  "with upper-case headers": (rows) => join(withHeader(rows, (title) => title.toUpperCase())),
  "with lower-case headers": (rows) => join(withHeader(rows, (title) => title.toLowerCase())),
  "with spaces in headers": (rows) => join(withHeader(rows, (title) => ` ${title.replace("_", " ")} `)),
  "with spaces around cells": (rows) => join(withCells(rows, (cell) => ` ${cell} `)),
  "with its columns reversed": (rows) => join(rows.map((row) => row.toReversed())),
  "with a column of remarks": (rows) => join(rows.map((row, index) => [...row, index ? "checked" : "Remarks"])),
};
