/** Seven digits in a row, or with commas, a figure that is called bytes or is larger than any count or speed. */
const RAW_COUNT = /(?<![\d.])\d{7}|\d{3},\d{3},\d{3}|\d,\d{3},\d{3}(?:,\d{3}| bytes)/;

/** The lines that show a person a long count of bytes. */
export function linesWithRawBytes(text: string): string[] {
  return text.split("\n").filter((line) => RAW_COUNT.test(line));
}
