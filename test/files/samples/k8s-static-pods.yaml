apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata:
      {
        name: relay-ash,
        namespace: kube-system,
        annotations: { kubernetes.io/config.mirror: aa },
        ownerReferences: [{ apiVersion: v1, kind: Node, name: ash, controller: true }],
      }
    spec: { nodeName: ash, containers: [{ name: relay, resources: { requests: { cpu: "1" } } }] }
    status: { phase: Running }
  - apiVersion: v1
    kind: Pod
    metadata:
      {
        name: relay-elm,
        namespace: kube-system,
        annotations: { kubernetes.io/config.mirror: bb },
        ownerReferences: [{ apiVersion: v1, kind: Node, name: elm, controller: true }],
      }
    spec: { nodeName: elm, containers: [{ name: relay, resources: { requests: { cpu: "1" } } }] }
    status: { phase: Running }
