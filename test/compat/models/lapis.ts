// LAPIS's scheduler, by scanning plain lists.

const levelOf = (levels, name) => levels.get(name) ?? 0;

function costOf({ levels }, request) {
  let cost = 0;
  for (const [name, amount] of request) {
    const level = levelOf(levels, name);
    if (level < amount) return undefined;
    if (amount > 0) cost += 1 / Math.round((level - (level % amount)) / amount);
  }
  for (const [name, level] of levels) cost += request.has(name) ? 0 : level;
  return cost / (request.size + levels.size);
}

function distance({ levels }, reported) {
  const names = [...new Set([...reported.keys(), ...levels.keys()])];
  return names.reduce((sum, name) => sum + Math.abs(levelOf(levels, name) - levelOf(reported, name)), 0);
}

function plus(levels, request, sign) {
  return new Map([...levels].map(([name, level]) => [name, level + sign * levelOf(request, name)]));
}

export class LapisModel {
  clusters = [];
  queue = [];
  running = new Map();

  find(id) {
    return this.clusters.flat().find((drone) => drone.id === id);
  }

  remove(drone) {
    const clusters = this.clusters.map((cluster) => cluster.filter((member) => member !== drone));
    this.clusters = clusters.filter((cluster) => cluster.length > 0);
  }

  recluster(drone, reported = drone.levels) {
    this.remove(drone);
    const distances = this.clusters.map(([head]) => distance(head, reported));
    const least = Math.min(...distances);
    if (least < 1) this.clusters[distances.indexOf(least)].push(drone);
    else this.clusters.push([drone]);
  }

  choose(request) {
    const costed = this.clusters.map(([head]) => ({ head, cost: costOf(head, request) }));
    const fitting = costed.filter(({ cost }) => cost !== undefined);
    return (fitting.find(({ cost }) => cost <= 1) ?? fitting.sort((a, b) => a.cost - b.cost)[0])?.head;
  }

  registerDrone(id, resources) {
    this.recluster({ id, levels: new Map(Object.entries(resources)) });
  }

  unregisterDrone(id) {
    this.remove(this.find(id));
  }

  updateDrone(id, available) {
    const drone = this.find(id);
    for (const [name, level] of Object.entries(available)) {
      if (drone.levels.has(name)) drone.levels.set(name, level);
    }
    this.recluster(drone);
  }

  scheduleJob(resources) {
    return this.choose(new Map(Object.entries(resources)))?.id ?? null;
  }

  submitJob(id, resources) {
    this.queue.push({ id, request: new Map(Object.entries(resources)) });
  }

  runCycle() {
    const placed = [];
    for (const job of this.queue) {
      job.drone = this.choose(job.request);
      if (!job.drone) continue;
      if (placed.length >= 3) this.recluster(placed.at(-3).drone);
      job.drone.levels = plus(job.drone.levels, job.request, -1);
      this.recluster(job.drone, plus(job.drone.levels, job.request, -1));
      this.running.set(job.id, job);
      placed.push(job);
    }
    for (const { drone } of placed.slice(-3)) this.recluster(drone);
    this.queue = this.queue.filter(({ drone }) => !drone);
    return placed.map(({ id, drone }) => ({ job: id, drone: drone.id }));
  }

  jobFinished(id, successful) {
    const job = this.running.get(id);
    this.running.delete(id);
    if (!successful) this.queue.push(job);
    if (this.find(job.drone.id) !== job.drone) return;
    job.drone.levels = plus(job.drone.levels, job.request, 1);
    this.recluster(job.drone);
  }

  droneClusters() {
    return this.clusters.map((cluster) => cluster.map(({ id }) => id));
  }

  jobQueue() {
    return this.queue.map(({ id }) => id);
  }

  availableResources(id) {
    return Object.fromEntries(this.find(id).levels);
  }
}
