// Short ways to write claims, volumes and what goes with them.

export const DRIVER = "disks.example.com";
export const NO_PROVISIONER = "kubernetes.io/no-provisioner";
export const SELECTED_NODE = "volume.kubernetes.io/selected-node";

const stored = (kind, metadata, fields) => ({ apiVersion: "storage.k8s.io/v1", kind, metadata, ...fields });

/** A pod's volumes, for claims of these names. */
export const using = (...names) => ({
  volumes: names.map((claimName, index) => ({ name: `data-${index}`, persistentVolumeClaim: { claimName } })),
});

export function claim(name, storageClassName, { size = "1Gi", metadata, status, ...spec } = {}) {
  return {
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name, namespace: "default", ...metadata },
    spec: { storageClassName, accessModes: ["ReadWriteOnce"], resources: { requests: { storage: size } }, ...spec },
    status,
  };
}

/** Each of `terms` is a list of expressions that its node must meet. */
export function volume(name, storageClassName, { size = "1Gi", terms, labels, status, ...spec } = {}) {
  const nodeSelectorTerms = terms?.map((matchExpressions) => ({ matchExpressions }));
  return {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name, labels },
    spec: {
      storageClassName,
      capacity: { storage: size },
      accessModes: ["ReadWriteOnce"],
      csi: { driver: DRIVER, volumeHandle: name },
      nodeAffinity: terms && { required: { nodeSelectorTerms } },
      ...spec,
    },
    status,
  };
}

/** A claim and a volume of one name, which name each other. The volume controller completes the binding. */
export function boundPair(name, { accessModes = ["ReadWriteOnce"], ...more } = {}) {
  return [
    claim(name, "", { accessModes, volumeName: name }),
    volume(name, "", { claimRef: { namespace: "default", name }, accessModes, ...more }),
  ];
}

export function storageClass(name, provisioner = DRIVER, more = {}) {
  return stored("StorageClass", { name }, { provisioner, volumeBindingMode: "WaitForFirstConsumer", ...more });
}

export function csiNode(name, count, driver = DRIVER) {
  return stored("CSINode", { name }, { spec: { drivers: [{ name: driver, nodeID: name, allocatable: { count } }] } });
}

/** One that publishes how much room it has. */
export const csiDriver = (name) => stored("CSIDriver", { name }, { spec: { storageCapacity: true } });

export function storageCapacity(name, storageClassName, matchLabels, sizes) {
  const fields = { storageClassName, nodeTopology: { matchLabels }, ...sizes };
  return stored("CSIStorageCapacity", { name, namespace: "default" }, fields);
}

export function attachment(persistentVolumeName, nodeName) {
  const spec = { attacher: DRIVER, nodeName, source: { persistentVolumeName } };
  return stored("VolumeAttachment", { name: `${persistentVolumeName}-on-${nodeName}` }, { spec });
}
