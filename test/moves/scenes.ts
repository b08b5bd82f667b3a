// Random pools in use, each in an engine and in the model.

import { Engine } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { followGroup } from "../model/groups.js";
import { Model } from "../model/model.js";
import { checkAnswer } from "../simulator/answers.js";
import { World } from "../simulator/world.js";

export class Scene {
  constructor(policy) {
    this.engine = new Engine({ policy });
    this.model = new Model({ policy });
  }

  both(method, ...args) {
    const answer = this.engine[method](...args);
    checkAnswer(this.model, method, args, answer);
    return answer;
  }

  /** A model that can be changed without changing this one. */
  copyOfModel() {
    return Object.assign(new Model(), structuredClone({ ...this.model }));
  }
}

/** Every kind of rule, with gangs, tasks that cannot move, and workers that are past their capacity. */
export function variedScene(seed, policy, workers) {
  const random = new Random(seed);
  const world = new World(random);
  const scene = new Scene(policy);
  const task = () => ({ ...world.shape(), movable: random.chance(0.95) });
  for (let i = 0; i < workers; i++) scene.both("addWorker", world.worker());
  for (let i = 0; i < workers * 4; i++) scene.both("place", task());
  for (let i = 0; i < workers / 8; i++) {
    const gang = [task(), task()];
    const placements = scene.engine.placeGroup(gang, "spread");
    if (placements) followGroup(scene.model, gang, "spread", placements);
    scene.both("adopt", task(), `w${random.between(0, workers - 1)}`);
  }
  for (const lease of world.some([...scene.model.leases.keys()], random.pick([0.1, 0.4]))) scene.both("release", lease);
  return { scene, world, random };
}

/** Few enough for brute force, and so full that tasks are in each other's way. */
export function tightScene(seed, policy) {
  const random = new Random(seed);
  const scene = new Scene(policy);
  const hasDevices = random.chance(0.5);
  const task = () => ({
    resources: { CPU: random.between(1, 5), ...(hasDevices && { GPU: random.pick([0, 0.25, 0.5, 0.75]) }) },
    ...(random.chance(0.15) && { selector: { zone: random.pick(["a", "b"]) } }),
  });
  const ids = Array.from({ length: random.between(3, 4) }, (_, index) => `w${index}`);
  for (const id of ids) {
    const resources = { CPU: random.between(5, 9), GPU: { devices: random.between(1, 2) } };
    scene.both("addWorker", { id, resources, labels: { zone: random.pick(["a", "b"]) } });
  }
  for (let tries = 0; tries < 20 && scene.model.leases.size < 6; tries++) {
    const [candidate, id] = [{ ...task(), movable: random.chance(0.9) }, random.pick(ids)];
    if (scene.model.fits(candidate).some(({ worker }) => worker.id === id)) scene.both("adopt", candidate, id);
  }
  return { scene, random, task };
}
