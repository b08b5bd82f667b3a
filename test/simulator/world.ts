// Random workers and tasks. Each seed switches some features off and skews the rest, so that runs differ in kind.

const FEATURES = [
  "devices",
  "sizedDevices",
  "infinite",
  "rare",
  "labels",
  "taints",
  "maxTasks",
  "draining",
  "ids",
  "pins",
  "giants",
  "prefer",
  "spread",
  "mixedDevices",
  "minimize",
];
const ZONES = ["a", "b", "c", ""];
const TAINTS = ["spot", "team/red", "team/blue"];

export class World {
  workersMade = 0;
  tasksMade = 0;

  constructor(random) {
    this.random = random;
    this.odds = Object.fromEntries(FEATURES.map((feature) => [feature, random.pick([0, 0.05, 0.3, 0.9])]));
    this.names = ["CPU", "memory", "__proto__", "disk", "net"].slice(0, random.between(1, 5));
    // Few sizes make many ties; many sizes make few.
    this.variety = random.pick([1, 3, 12, 60]);
    this.racks = random.pick([2, 20, 200]);
  }

  has(feature, scale = 1) {
    return this.random.chance(this.odds[feature] * scale);
  }

  some(items, probability) {
    return items.filter(() => this.random.chance(probability));
  }

  capacity() {
    if (this.has("infinite", 0.1)) return Infinity;
    if (this.has("giants", 0.02)) return 2 ** this.random.between(6, 12);
    return this.random.chance(0.02) ? 0 : 3 + this.random.between(1, this.variety);
  }

  mixedDevices() {
    const { random } = this;
    const choices = random.pick([
      [0, 1, 1, 1],
      [0.5, 1, 2],
      [0, 2, 3, 16],
      [0, 0.5, 1, 1, 2, 16],
    ]);
    const sizes = Array.from({ length: random.pick([1, 2, 4, 4, 8]) }, () => random.pick(choices));
    return { devices: sizes.length, sizes };
  }

  resources() {
    const { random } = this;
    const entries = this.some(this.names, 0.95).map((name) => [name, this.capacity()]);
    if (this.has("devices")) {
      const size = this.has("sizedDevices") ? { size: random.pick([0.5, 2, 16]) } : {};
      const alike = random.chance(0.03) ? 2 : { devices: random.pick([0, 1, 2, 4, 8, 8, 40]), ...size };
      entries.push(["GPU", this.has("mixedDevices") ? this.mixedDevices() : alike]);
    }
    if (this.has("rare")) entries.push([`licence-${random.between(1, this.racks)}`, random.between(1, 3)]);
    return Object.fromEntries(random.chance(0.1) ? entries.reverse() : entries);
  }

  labels(id) {
    const { random } = this;
    const all = {
      zone: random.pick(ZONES),
      rack: random.between(1, this.racks),
      cores: random.pick([4, "16", 2.5, "many"]),
      ssd: true,
      ...(this.odds.minimize > 0 && { price: random.between(-20, 30 * this.racks) / 8 }),
      host: id,
    };
    return Object.fromEntries(this.some(Object.entries(all), 0.85));
  }

  fields(id) {
    return {
      resources: this.resources(),
      ...(this.odds.labels > 0 && { labels: this.labels(id) }),
      ...(this.has("taints") && { taints: this.some(TAINTS, 0.4) }),
      ...(this.has("maxTasks") && { maxTasks: this.random.between(0, 4) }),
      ...(this.has("draining", 0.3) && { draining: this.random.chance(0.7) }),
    };
  }

  worker() {
    const id = `w${this.workersMade++}`;
    return { id, ...this.fields(id) };
  }

  /** Of a worker that is present, has gone, or never was. */
  workerId() {
    return `w${this.random.between(0, this.workersMade)}`;
  }

  change(id) {
    return Object.fromEntries(this.some(Object.entries(this.fields(id)), 0.6));
  }

  deviceDemand() {
    const { random } = this;
    const quantity = () => random.pick([0.1, 0.25, 0.5, 0.6, 1, 1, 1.5, 2, 4]);
    return random.pick([
      quantity,
      quantity,
      () => ({ devices: random.between(0, 3) }),
      () => ({ devices: random.between(1, 3), size: quantity() }),
    ])();
  }

  demands() {
    const { random } = this;
    const entries = this.some(this.names, 0.7).map((name) => [
      name,
      random.between(0, 4 + this.variety) / random.pick([1, 2, 10]),
    ]);
    if (this.has("devices", 0.7)) entries.push(["GPU", this.deviceDemand()]);
    if (this.has("rare", 0.3)) entries.push([`licence-${random.between(1, this.racks)}`, 1]);
    return Object.fromEntries(entries);
  }

  term() {
    const { random } = this;
    const rack = () => random.between(1, this.racks);
    const conditions = {
      zone: random.pick([
        random.pick(ZONES),
        this.some(ZONES, 0.5),
        { not: this.some(ZONES, 0.6) },
        { exists: random.chance(0.5) },
      ]),
      rack: random.pick([
        rack(),
        [rack(), String(rack()), rack()],
        { gte: rack(), lt: rack() },
        { not: rack(), lte: rack() },
      ]),
      cores: { gt: random.pick([2.5, 4, 10]) },
      ssd: random.pick([true, "true", false]),
      host: [this.workerId(), this.workerId()],
    };
    return Object.fromEntries(this.some(Object.entries(conditions), 0.25));
  }

  selector() {
    return this.random.chance(0.8) ? this.term() : Array.from({ length: this.random.between(0, 3) }, () => this.term());
  }

  preferences() {
    const preference = () => ({ selector: this.selector(), weight: this.random.pick([undefined, 0.5, 1, 2, 3]) });
    return Array.from({ length: this.random.between(0, 4) }, preference);
  }

  spread() {
    const { random } = this;
    const rule = () => ({
      group: random.pick(["web", "web", "db"]),
      by: random.pick([undefined, "zone", "zone", "rack", "host"]),
      maxSkew: random.pick([undefined, 1, 1, 2]),
      maxPerDomain: random.pick([undefined, undefined, 1, 3]),
    });
    return random.chance(0.7) ? rule() : Array.from({ length: random.between(0, 3) }, rule);
  }

  taskId() {
    return `t${this.random.between(0, this.tasksMade)}`;
  }

  task() {
    const { random } = this;
    return {
      ...(this.has("ids") && { id: random.chance(0.02) ? this.taskId() : `t${this.tasksMade++}` }),
      ...(random.chance(0.97) && { resources: this.demands() }),
      ...(this.has("labels") && { selector: this.selector() }),
      ...(this.has("taints") && { tolerations: this.some([...TAINTS, { prefix: "team/" }, { prefix: "" }], 0.3) }),
      ...(this.has("pins", 0.2) && { worker: this.workerId() }),
      ...(this.has("prefer") && { prefer: this.preferences() }),
      ...(this.has("minimize") && { minimize: random.pick(["price", "price", "rack", "cores", "zone", "none"]) }),
      ...(this.has("spread") && { spread: this.spread() }),
    };
  }

  tasks(most) {
    return Array.from({ length: this.random.between(0, most) }, () => this.task());
  }

  /** For `planMoves`. */
  goal(workerIds) {
    return this.random.pick([
      () => ({ goal: "drain", workers: this.some(workerIds, 0.3) }),
      () => ({ goal: "fit", tasks: this.tasks(3) }),
      () => ({ goal: "consolidate", cost: this.random.pick([undefined, "rack", "cores"]) }),
      () => ({ goal: "balance" }),
    ])();
  }

  /** A task without an id. */
  shape() {
    const { id: _, ...shape } = this.task();
    return shape;
  }

  /** A list, or a typed array that holds the values exactly. */
  column(length, valueOfRow) {
    const values = Array.from({ length }, valueOfRow);
    const types = [Array, Float64Array, Float32Array, Int32Array, Uint8Array];
    return this.random.pick(types.filter((Type) => values.every((value) => Type.of(value)[0] === value))).from(values);
  }

  amountColumns(rows) {
    const { random } = this;
    const parts = random.pick([1, 2, 10]);
    const amount = () => random.between(0, 4 + this.variety) / parts;
    const entries = this.some(this.names, 0.6).map((name) => [name, this.column(rows, amount)]);
    if (this.has("devices")) entries.push(["GPU", this.column(rows, () => random.pick([0, 0.25, 0.6, 1, 1.5, 2]))]);
    if (this.has("rare"))
      entries.push([`licence-${random.between(1, this.racks)}`, this.column(rows, () => random.between(0, 1))]);
    return Object.fromEntries(random.chance(0.3) ? entries.reverse() : entries);
  }

  /** For `placeColumns`. Any of the three fields may be left out. */
  columns(rows) {
    const { random } = this;
    const shapes = random.chance(0.85) && Array.from({ length: random.between(1, 6) }, () => this.shape());
    const lastShape = shapes ? shapes.length - 1 : 0;
    return {
      ...(shapes && { shapes }),
      ...(random.chance(0.8) && { shape: this.column(rows, () => random.between(0, lastShape)) }),
      ...(random.chance(0.6) && { resources: this.amountColumns(rows) }),
    };
  }

  /** The same columns, with none, some or all of the shapes prepared. */
  withPrepared(columns, engine) {
    const share = this.random.pick([0, 0.5, 1]);
    const shapes = columns.shapes?.map((shape) => (this.random.chance(share) ? engine.prepare(shape) : shape));
    return { ...columns, shapes };
  }
}
