# All that the scheduler does: it reads nodes and pods, binds pods, says why one waits, and records events.
apiVersion: v1
kind: Namespace
metadata:
  name: taskfit
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: taskfit
  namespace: taskfit
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: taskfit
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/binding, events]
    verbs: [create]
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: taskfit
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: taskfit
subjects:
  - kind: ServiceAccount
    name: taskfit
    namespace: taskfit
