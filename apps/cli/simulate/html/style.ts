import { POLICIES } from "taskfit";
import { Markup } from "./markup.js";

/** Okabe and Ito's palette, whose colours stay apart for colour-blind readers. */
const COLOURS = ["#0072b2", "#e69f00", "#cc79a7", "#56b4e9", "#009e73", "#d55e00"];

const policyRules = POLICIES.map(
  (policy, index) => `.${policy} { --colour: ${COLOURS[index % COLOURS.length]} }
body:has(input.${policy}:not(:checked)) polyline.${policy} { display: none }`,
);

export const STYLE = new Markup(`
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2330; --soft: #5b6677; --rule: #e2e6ec;
  --good: #06714f }
@media (prefers-color-scheme: dark) {
  :root { --page: #10141a; --card: #1a2029; --ink: #e7ebf1; --soft: #9aa6b6; --rule: #2c3542; --good: #5fd6a8 }
}
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif }
main { max-width: 1180px; margin: auto; padding: 40px 20px }
h1 { margin: 4px 0; font-size: 30px; line-height: 1.2; letter-spacing: -0.02em }
h2 { margin: 0; font-size: 18px }
h1, p, li, figcaption { overflow-wrap: anywhere }
p { margin: 2px 0 0; color: var(--soft) }
.brand { font-size: 12px; font-weight: 700; letter-spacing: 0.1em; text-transform: uppercase }
.verdict { margin-top: 18px; padding: 12px 16px; border-left: 4px solid var(--good); border-radius: 4px 10px 10px 4px;
  background: var(--card); color: var(--ink); font-size: 17px; font-weight: 600 }
fieldset { position: sticky; top: 0; display: flex; flex-wrap: wrap; gap: 8px; margin: 8px 0 0; padding: 10px 0;
  border: 0; background: var(--page) }
label { padding: 4px 14px 4px 8px; border: 1px solid var(--rule); border-radius: 20px; background: var(--card);
  cursor: pointer }
input { accent-color: var(--colour); vertical-align: -1px }
section { margin: 8px 0 20px; padding: 20px 24px; border: 1px solid var(--rule); border-radius: 12px;
  background: var(--card); break-inside: avoid }
.scroll { margin-top: 12px; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 7px 0 7px 20px; text-align: right; white-space: nowrap }
thead th { color: var(--soft); font-size: 13px; font-weight: 600 }
tbody tr { border-top: 1px solid var(--rule) }
tr > :first-child { width: 190px; padding-left: 0; text-align: left }
tbody th { font-weight: 500 }
tbody th::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 8px; border-radius: 50%;
  background: var(--colour) }
strong { color: var(--good) }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)); gap: 8px 20px }
figure { margin: 20px 0 0 }
figcaption { font-size: 13px; font-weight: 600 }
svg { display: block; width: 100% }
text { fill: var(--soft); font-size: 11px }
.grid { stroke: var(--rule) }
polyline { fill: none; stroke: var(--colour); stroke-width: 1.6; stroke-linejoin: round }
polyline:hover { stroke-width: 3 }
ul { margin: 8px 0 0; padding-left: 20px }
@media (max-width: 860px) {
  main { padding: 24px 12px }
  section { padding: 16px }
  thead { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
  tbody tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(76px, 1fr)); gap: 4px 8px; padding: 10px 0 }
  tbody tr > :first-child { grid-column: 1 / -1; width: auto }
  tbody th, td { padding: 0; text-align: left; white-space: normal; overflow-wrap: anywhere }
  td::before { content: attr(data-title); display: block; color: var(--soft); font-size: 12px }
}
${policyRules.join("\n")}
`);
