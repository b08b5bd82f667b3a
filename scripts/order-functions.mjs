// Puts functions that resemble each other side by side, since gzip finds only repeats that are near, and nearer ones cost less.

import binaryen from "assemblyscript/binaryen";

/** Instructions to a phrase. */
const PHRASE = 4;
/** What a likeness still counts for, one function later. */
const FADING = 0.97;

/** The numbers of locals and labels are left out. */
function phrasesOf(body) {
  const text = binaryen.emitText(body).replace(/\$(block|label)?\d+|\)/g, "");
  const instructions = text.split("(").map((instruction) => instruction.trim());
  return new Set(instructions.map((_, index) => instructions.slice(index, index + PHRASE).join()));
}

/** For each phrase, the functions that have it. */
function indexPhrases(functions) {
  const users = new Map();
  for (const each of functions) {
    for (const phrase of each.phrases) {
      if (!users.has(phrase)) users.set(phrase, []);
      users.get(phrase).push(each);
    }
  }
  return users;
}

/** Takes next the function that has the most in common with the latest ones. Rare phrases count for more. */
function chain(functions) {
  const users = indexPhrases(functions);
  const left = new Set(functions);
  const ordered = [];
  while (left.size > 0) {
    const next = [...left].reduce((best, each) => (each.likeness > best.likeness ? each : best));
    left.delete(next);
    ordered.push(next);
    for (const each of left) each.likeness *= FADING;
    for (const phrase of next.phrases) {
      const sharers = users.get(phrase);
      for (const each of sharers) each.likeness += 1 / (sharers.length * Math.sqrt(each.phrases.size));
    }
  }
  return ordered;
}

function describe(module, index) {
  const info = binaryen.getFunctionInfo(module.getFunctionByIndex(index));
  const isImported = info.body === 0;
  return isImported ? [] : [{ ...info, phrases: phrasesOf(info.body), likeness: 0 }];
}

export function orderFunctions(module) {
  const functions = Array.from({ length: module.getNumFunctions() }, (_, index) => describe(module, index)).flat();
  for (const { name, params, results, vars, body } of chain(functions)) {
    module.removeFunction(name);
    module.addFunction(name, params, results, vars, body);
  }
}
