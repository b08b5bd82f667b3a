// Compiles the AssemblyScript, and writes each binary as a module that has it inlined.

import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";
import { InlineTags } from "./inline-tags.mjs";
import { orderFunctions } from "./order-functions.mjs";
import { pack } from "./pack-binary.mjs";

/** Node 20 does not inline wasm calls, so functions up to this size are inlined here. Larger ones need a tag. */
const INLINE_SIZE = { release: 14, debug: 40 };

/** Function names make traps readable, and with TASKFIT_PROFILE set, profiles too. */
function keepsNames(target) {
  return target === "debug" || Boolean(process.env.TASKFIT_PROFILE);
}

async function compile(entries, target) {
  let binary;
  const { error, stderr } = await asc.main(
    [...entries, "--config", "asconfig.json", "--target", target, "--outFile", "core.wasm", "--debug"],
    {
      transforms: target === "release" ? [InlineTags] : [],
      writeFile: (name, contents) => {
        if (name.endsWith(".wasm")) binary = contents;
      },
    },
  );
  if (error || stderr.toString()) throw new Error(`${entries[0]} does not compile cleanly:\n${stderr}`);
  return binary;
}

function finish(binary, target) {
  binaryen.setDebugInfo(keepsNames(target));
  const module = binaryen.readBinary(binary);
  const { SIMD128, BulkMemory, BulkMemoryOpt, NontrappingFPToInt, SignExt, MutableGlobals } = binaryen.Features;
  module.setFeatures(SIMD128 | BulkMemory | BulkMemoryOpt | NontrappingFPToInt | SignExt | MutableGlobals);
  binaryen.setOptimizeLevel(target === "release" ? 3 : 2);
  binaryen.setShrinkLevel(1);
  binaryen.setAlwaysInlineMaxSize(INLINE_SIZE[target]);
  // No record lies in the first kilobyte, so a constant that is added to an address can become part of the load.
  binaryen.setLowMemoryUnused(true);
  binaryen.setTrapsNeverHappen(target === "release");
  module.optimize();
  if (target === "release") orderFunctions(module);
  const fingerprint = createHash("sha256").update(binary).digest("hex").slice(0, 16);
  module.addCustomSection("taskfit", new TextEncoder().encode(fingerprint));
  const bytes = module.emitBinary();
  module.dispose();
  return { bytes, fingerprint };
}

let unpacker;

/** Returns the binary. */
export async function buildCore(entries, target, moduleFile) {
  const { bytes, fingerprint } = finish(await compile(entries, target), target);
  unpacker ??= finish(await compile(["assembly/unpack.ts"], "release"), "release").bytes;
  const packed = JSON.stringify({ ...pack(bytes), unpacker: [...unpacker] });
  await writeFile(moduleFile, `export const packed = ${packed};\nexport const fingerprint = "${fingerprint}";\n`);
  return bytes;
}
