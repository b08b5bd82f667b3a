// Scaler's two allocators, by scanning plain lists.

export class ScalerModel {
  workers = [];
  clock = 0;

  constructor(allocate) {
    this.isEven = allocate === "even_load";
  }

  addWorker(id, capabilities, queueSize) {
    if (this.workers.some((worker) => worker.id === id)) return false;
    this.workers.push({ id, names: Object.keys(capabilities), queueSize, tasks: [], stamp: this.clock++ });
    return true;
  }

  removeWorker(id) {
    const tasks = this.workers.find((worker) => worker.id === id)?.tasks ?? [];
    this.workers = this.workers.filter((worker) => worker.id !== id);
    return tasks.map(({ taskId }) => taskId);
  }

  getWorkerIds() {
    return this.workers.map(({ id }) => id);
  }

  holderOf(id) {
    return this.workers.find(({ tasks }) => tasks.some(({ taskId }) => taskId === id));
  }

  getWorkerByTaskId(id) {
    return this.holderOf(id)?.id ?? null;
  }

  front(capabilities) {
    if (this.isEven) return this.workers.toSorted((a, b) => byLoad(a, b) || a.stamp - b.stamp)[0];
    const eligible = this.workers.filter((w) => w.tasks.length < w.queueSize && hasNames(w, capabilities));
    return eligible.sort(byLoad)[0];
  }

  hasAvailableWorker(capabilities) {
    const front = this.front(capabilities);
    return front !== undefined && front.tasks.length !== front.queueSize;
  }

  assignTask(task) {
    if (this.holderOf(task.taskId)) return this.getWorkerByTaskId(task.taskId);
    const front = this.front(task.capabilities);
    if (!front) return null;
    front.stamp = this.clock++;
    if (front.tasks.length === front.queueSize) return null;
    front.tasks.push(task);
    return front.id;
  }

  removeTask(id) {
    const holder = this.holderOf(id);
    if (!holder) return null;
    holder.tasks = holder.tasks.filter(({ taskId }) => taskId !== id);
    holder.stamp = this.clock++;
    return holder.id;
  }

  balance() {
    if (!this.workers.some(({ tasks }) => tasks.length === 0)) return {};
    const copies = this.workers.map((worker) => ({ ...worker, tasks: [...worker.tasks], advice: [] }));
    (this.isEven ? adviseEvenly : adviseByCapability)(copies);
    return Object.fromEntries(copies.filter(({ advice }) => advice.length > 0).map(({ id, advice }) => [id, advice]));
  }
}

const byLoad = (a, b) => a.tasks.length - b.tasks.length;
const hasNames = (worker, capabilities) => Object.keys(capabilities).every((name) => worker.names.includes(name));
const total = (workers, count) => workers.reduce((sum, worker) => sum + count(worker), 0);

function adviseByCapability(workers) {
  const target = Math.max(1, total(workers, ({ tasks }) => tasks.length) / workers.length);
  const isHigh = ({ tasks }) => tasks.length >= target + 1;
  const isLow = ({ tasks }) => tasks.length <= target - 1;
  const list = workers.filter((worker) => isHigh(worker) || isLow(worker)).sort(byLoad);
  const receiverOf = (task) => list.find((worker) => isLow(worker) && hasNames(worker, task.capabilities));
  while (list.length >= 2) {
    const giver = list.pop();
    if (!isHigh(giver)) return;
    const task = giver.tasks.findLast(receiverOf);
    if (!task) continue;
    const [receiver] = list.splice(list.indexOf(receiverOf(task)), 1);
    receiver.tasks.push(...giver.tasks.splice(giver.tasks.indexOf(task), 1));
    giver.advice.push(task.taskId);
    if (isHigh(giver)) list.push(giver);
    if (isLow(receiver)) list.push(receiver);
    list.sort(byLoad);
  }
}

function adviseEvenly(workers) {
  const spare = ({ tasks }) => Math.max(0, tasks.length - 1);
  const mean = Math.ceil(total(workers, spare) / workers.length);
  for (const worker of workers) worker.give = Math.max(0, spare(worker) - mean);
  const wanted = Math.min(workers.filter(({ tasks }) => tasks.length === 0).length, total(workers, spare));
  while (total(workers, ({ give }) => give) < wanted) workers.find((worker) => worker.give < spare(worker)).give++;
  for (const worker of workers) {
    worker.advice = worker.tasks.slice(worker.tasks.length - worker.give).map(({ taskId }) => taskId);
  }
}
