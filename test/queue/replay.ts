// A simulation's calls made again, under a change that must alter no decision.

import assert from "node:assert/strict";
import { Engine, Queue } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { outcome } from "../simulator/answers.js";
import { checkInvariants } from "../support/debug-core.js";
import { CLOCKS, show } from "./mix.js";

class Replay {
  clock = () => show(this.reading);

  constructor({ policy }) {
    this.engine = new Engine({ policy });
  }

  play({ target, method, args, reading, result }) {
    this.reading = reading;
    if (method === "attach") this.queue = new Queue(this.engine, { ...args[0], clock: this.clock });
    else
      assert.deepEqual(
        outcome(() => this[target][method](...args)),
        result,
      );
  }

  restore() {
    this.queue = Queue.restore(this.queue.snapshot(), { clock: this.clock });
    this.engine = this.queue.engine;
    checkInvariants(this.engine);
  }

  /** No other call sees this reading. */
  peekAt(reading, id) {
    this.reading = reading;
    this.queue.status(id);
  }

  read(random) {
    const { queue, engine } = this;
    const reads = [
      () => queue.status(random.pick(queue.pending()) ?? "nobody"),
      () => queue.stats(),
      () => queue.snapshot(),
      () => this.peekAt(random.between(0, 5000), random.pick(queue.pending()) ?? "nobody"),
      () => engine.snapshot(),
      () => engine.explain({ resources: { CPU: 2 } }),
    ];
    random.pick(reads)();
  }
}

function replay(run, change, afterEach = () => {}) {
  const copy = new Replay(run);
  for (const call of run.transcript) {
    copy.play(change(call));
    if (copy.queue) afterEach(copy);
  }
}

const same = (call) => call;

function scaleDurations(value) {
  if (Array.isArray(value)) return value.map(scaleDurations);
  return value?.duration === undefined ? value : { ...value, duration: value.duration * 1024 };
}

function scaled(call) {
  const reading = typeof call.reading === "number" ? call.reading * 1024 : call.reading;
  return { ...call, reading, args: scaleDurations(call.args) };
}

function withRestores(run, random) {
  const [original, copy] = [new Replay(run), new Replay(run)];
  for (const call of run.transcript) {
    original.play(call);
    copy.play(call);
    if (!copy.queue || !random.chance(0.2)) continue;
    assert(Buffer.from(copy.queue.snapshot()).equals(original.queue.snapshot()), "it saves other bytes");
    if (random.chance(Math.min(0.3, 60 / run.transcript.length))) copy.restore();
  }
}

function withAnotherClock(run, random) {
  const clock = random.pick(Object.values(CLOCKS));
  if (!run.hasDurations) replay(run, (call) => ({ ...call, reading: clock(random.between(0, 1000), random) }));
}

const CHANGES = {
  "without reads": (run) => replay(run, same),
  "with more reads": (run, random) => replay(run, same, (copy) => copy.read(random)),
  "restored at random": withRestores,
  "with times 1,024 as long": (run) => replay(run, scaled),
  "with another clock": withAnotherClock,
};

export function checkReplays(run) {
  for (const [name, check] of Object.entries(CHANGES)) {
    try {
      check(run, new Random(run.seed));
    } catch (cause) {
      throw new Error(`${name}: ${cause.message}`, { cause });
    }
  }
}
