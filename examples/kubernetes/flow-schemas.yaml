# A busy API server serves the scheduler at the levels that kube-scheduler gets, and not behind ordinary workloads.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: taskfit-leader-election
spec:
  priorityLevelConfiguration: { name: leader-election }
  matchingPrecedence: 200
  distinguisherMethod: { type: ByUser }
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: { name: taskfit, namespace: taskfit }
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          verbs: [get, create, update]
          namespaces: ["*"]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: taskfit
spec:
  priorityLevelConfiguration: { name: workload-high }
  matchingPrecedence: 800
  distinguisherMethod: { type: ByNamespace }
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: { name: taskfit, namespace: taskfit }
      resourceRules:
        - apiGroups: ["*"]
          resources: ["*"]
          verbs: ["*"]
          namespaces: ["*"]
          clusterScope: true
