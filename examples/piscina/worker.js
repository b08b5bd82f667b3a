// Runs in a thread of the pool. `gpus` has the numbers of the cards that this task may use.

export default function render({ data, gpus }) {
  return `${data.scene} rendered on ${gpus.length > 0 ? `GPU ${gpus.join(" and ")}` : "the CPU"}`;
}
