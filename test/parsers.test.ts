// Whatever text a parser is given, it returns something valid or throws a TaskfitError.

import fc from "fast-check";
import { Engine, parseQuantity, TaskfitError } from "taskfit";
import { getUsableCpusPerNode, getUsableMemoryPerNode, parseBytes, parseDaskResourceSpec } from "taskfit/dask";
import { matchesLabels, parseResources, toSelector } from "taskfit/ray";
import { SimplePolicy, WorkerCapabilities } from "taskfit/scaler";
import { expect, it } from "vitest";

const PIECES = [
  ..."0179.,:;=-+_eE(){}[]!'\"\\ \n\u0000\u00a0\u0663\ud800",
  "1e400",
  "inf",
  "NaN",
  "__proto__",
  "in(",
  "Gi",
];
const edit = fc.tuple(
  fc.nat(),
  fc.nat(2),
  fc.oneof(fc.constantFrom("", ...PIECES), fc.string({ unit: "binary", maxLength: 2 })),
);

function applyEdit(text, [place, removed, inserted]) {
  const at = place % (text.length + 1);
  return text.slice(0, at) + inserted + text.slice(at + removed);
}

/** Good examples with a few slips in them, which get much further into a parser than noise does. */
function nearly(examples) {
  return fc
    .tuple(fc.constantFrom(...examples), fc.array(edit, { maxLength: 4 }))
    .map(([text, edits]) => edits.reduce(applyEdit, text));
}

const isNumber = (value) => typeof value === "number" && !Number.isNaN(value);
const isAmount = (value) => isNumber(value) && value >= 0;
const isCount = (value) => Number.isSafeInteger(value) && value > 0;
const holds = (test) => (record) =>
  Object.getPrototypeOf(record) === Object.prototype && Object.values(record).every(test);
const slurm = (name, read) => (text) => read({ env: { [name]: text }, cpuCount: 4, memoryLimit: 2 ** 30 });
const engine = new Engine();

it.each([
  ["a quantity", parseQuantity, ["1.5Gi", "129e6", "500m", "1.001 kB"], isAmount],
  ["Ray's resources", parseResources, ['{"GPU": 1, "custom": 0.5}', "'{a: 1e3}'"], holds(isAmount)],
  [
    "a Ray selector",
    (text) => toSelector({ zone: text }),
    ["a", "!in(a, b)", "!b"],
    (selector) => !engine.place({ selector }),
  ],
  [
    "Ray's labels",
    (text) => matchesLabels({ zone: text }, { zone: "a" }),
    ["a", "in(a,b)"],
    (result) => typeof result === "boolean",
  ],
  [
    "Scaler's capabilities",
    (text) => new WorkerCapabilities(text).toObject(),
    ["linux,gpu=4", "a=-1"],
    holds(Number.isInteger),
  ],
  [
    "Scaler's policy",
    (text) => new SimplePolicy(text),
    ["allocate=capability; scaling=no"],
    (policy) => policy instanceof SimplePolicy,
  ],
  ["Dask's bytes", parseBytes, ["4GB", "512 MiB", "1e6"], Number.isInteger],
  [
    "Dask's resources",
    (text) => parseDaskResourceSpec(text, { env: {} }),
    ["GPU=2 MEM=1e9", "a=1,b=2"],
    holds(isNumber),
  ],
  ["Slurm's CPUs", slurm("SLURM_CPUS_ON_NODE", getUsableCpusPerNode), ["16"], isCount],
  [
    "Slurm's memory",
    slurm("SLURM_MEM_PER_NODE", getUsableMemoryPerNode),
    ["64000"],
    (bytes) => Number.isInteger(bytes) && bytes >= 0,
  ],
])("reads %s, or refuses it", (_, parse, examples, isValid) => {
  const outcomes = new Set();
  const check = (text) => {
    try {
      const result = parse(text);
      outcomes.add("read");
      return isValid(result);
    } catch (error) {
      outcomes.add("refused");
      return error instanceof TaskfitError;
    }
  };
  fc.assert(fc.property(nearly(examples), check), { seed: 1, numRuns: 3000 });
  expect(outcomes).toEqual(new Set(["read", "refused"]));
});
