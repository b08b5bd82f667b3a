// An island's claims, volumes, classes and attachment limits.

import { HOSTNAME, is } from "../../hosts/kubernetes/objects.js";
import {
  attachment,
  boundPair,
  claim,
  csiDriver,
  csiNode,
  DRIVER,
  NO_PROVISIONER,
  storageCapacity,
  storageClass,
  using,
  volume,
} from "../../hosts/kubernetes/storage-objects.js";
import { several } from "./scene.js";

export const ZONE = "topology.kubernetes.io/zone";
export const STORAGE_THEMES = ["bound-claims", "static-volumes", "provisioning", "attachments"];

export class IslandStorage {
  objects = [];
  #name;
  #theme;
  #nodes;
  #random;
  /** The bound claims that any of the island's pods may use. */
  #shared = [];

  constructor(name, theme, nodes, random) {
    this.#name = name;
    this.#theme = theme;
    this.#nodes = nodes.map(({ metadata }) => metadata.name);
    this.#random = random;
    if (theme === "bound-claims") this.#shared = several(3, (index) => this.#placedPair(`${name}-${index}`));
    if (theme === "attachments") this.#limitAttachments();
  }

  volumesOfResident() {
    const unclaimed = this.#shared.length === 0 || this.#random.chance(0.2);
    return unclaimed ? {} : using(this.#random.pick(this.#shared));
  }

  volumesOfPod() {
    const names = several(this.#pick(1, 1, 2), (index) => `${this.#name}-claim-${index}`);
    if (this.#theme === "static-volumes") return using(...this.#staticClaims(names));
    if (this.#theme === "provisioning") return using(...this.#provisionedClaims(names));
    if (this.#shared.length === 0) return {};
    return using(...new Set(names.map((name) => this.#sharedOrNewClaim(name))));
  }

  #pick(...choices) {
    return this.#random.pick(choices);
  }

  #zone() {
    return `${this.#name}-${this.#pick("a", "b")}`;
  }

  #terms() {
    const onNode = () => [is(HOSTNAME, "In", this.#pick(...this.#nodes, "elsewhere"))];
    const inZone = () => [is("zone", this.#pick("In", "In", "NotIn"), this.#zone())];
    return this.#pick(undefined, [onNode()], [inZone()], [onNode(), inZone()], [[...onNode(), ...inZone()]]);
  }

  #placedPair(name) {
    const zones = this.#pick(this.#zone(), `${this.#zone()}__${this.#zone()}`);
    const labels = this.#pick({}, {}, { [ZONE]: zones }, { "failure-domain.beta.kubernetes.io/zone": zones });
    const accessModes = [this.#pick("ReadWriteOnce", "ReadWriteMany", "ReadWriteOncePod")];
    this.objects.push(...boundPair(name, { terms: this.#terms(), labels, accessModes }));
    return name;
  }

  #limitAttachments() {
    this.#shared = several(4, (index) => `${this.#name}-${index}`);
    for (const [index, name] of this.#shared.entries()) {
      const csi = { driver: index === 0 ? "other.example.com" : DRIVER, volumeHandle: name };
      this.objects.push(...boundPair(name, { csi }));
    }
    for (const node of this.#nodes) {
      if (this.#random.chance(0.95)) this.objects.push(csiNode(node, this.#pick(0, 1, 1, 2, 2)));
      if (this.#random.chance(0.4)) this.objects.push(attachment(this.#pick(...this.#shared.slice(1)), node));
    }
  }

  #sharedOrNewClaim(name) {
    if (this.#random.chance(0.8)) return this.#random.pick(this.#shared);
    const volumeBindingMode = this.#theme === "attachments" ? "WaitForFirstConsumer" : "Immediate";
    if (this.#random.chance(0.8))
      this.objects.push(storageClass(name, DRIVER, { volumeBindingMode }), claim(name, name));
    return name;
  }

  #staticClaims(names) {
    const rarely = (value) => (this.#random.chance(0.12) ? value : undefined);
    const volumeOf = (index) =>
      volume(`${this.#name}-${index}`, this.#name, {
        size: this.#pick("1Gi", "2G", "2Gi", "3Gi"),
        terms: this.#terms(),
        labels: { tier: this.#pick("gold", "silver") },
        accessModes: this.#pick(["ReadWriteOnce"], ["ReadWriteOnce", "ReadWriteMany"]),
        volumeMode: rarely("Block"),
        volumeAttributesClassName: rarely("quick"),
        claimRef: rarely({ namespace: "default", name: "someone-else" }),
      });
    const claimOf = (name, index) =>
      claim(name, this.#name, {
        // Sizes differ, as the order of equal claims is not defined.
        size: index === 0 ? this.#pick("1Gi", "2Gi") : "1G",
        selector: rarely({ matchLabels: { tier: "gold" } }),
        accessModes: rarely(["ReadWriteMany"]) ?? ["ReadWriteOnce"],
        volumeMode: rarely("Block"),
      });
    // Of two volumes of one size, kube-scheduler takes either, which may decide whether a second claim finds one.
    const bySize = new Map(several(this.#pick(2, 4, 5), volumeOf).map((each) => [each.spec.capacity.storage, each]));
    this.objects.push(storageClass(this.#name, NO_PROVISIONER), ...bySize.values(), ...names.map(claimOf));
    return names;
  }

  #provisionedClaims(names) {
    const driver = `${this.#name}.example.com`;
    const inZone = () => ({ matchLabelExpressions: [{ key: "zone", values: [this.#zone()] }] });
    this.objects.push(storageClass(this.#name, driver, { allowedTopologies: this.#pick(undefined, [inZone()]) }));
    if (this.#random.chance(0.6)) this.objects.push(csiDriver(driver));
    for (const index of [0, 1]) {
      const sizes = {
        capacity: this.#pick("1Gi", "5Gi", "5Gi"),
        maximumVolumeSize: this.#pick(undefined, undefined, "1Gi"),
      };
      this.objects.push(
        storageCapacity(`${this.#name}-${index}`, this.#name, this.#pick({}, { zone: this.#zone() }), sizes),
      );
    }
    if (this.#random.chance(0.3))
      this.objects.push(volume(this.#name, this.#name, { size: "2Gi", terms: this.#terms() }));
    for (const name of names) {
      this.objects.push(claim(name, this.#name, { size: this.#pick("1Gi", "2Gi") }));
    }
    return names;
  }
}
