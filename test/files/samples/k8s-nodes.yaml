apiVersion: v1
kind: List
items:
  - {
      apiVersion: v1,
      kind: Node,
      metadata: { name: ash, labels: { kubernetes.io/hostname: ash, cloud.example/node-id: "101", pool: main } },
      status: { allocatable: { cpu: "4", memory: 16Gi, pods: "110" } },
    }
  - {
      apiVersion: v1,
      kind: Node,
      metadata: { name: elm, labels: { kubernetes.io/hostname: elm, cloud.example/node-id: "102", pool: main } },
      status: { allocatable: { cpu: "4", memory: 16Gi, pods: "110" } },
    }
