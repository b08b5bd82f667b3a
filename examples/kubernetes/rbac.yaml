# All that the scheduler does. Only the first three rules are essential: without another, it says what is turned off.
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
  # Volumes
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch, update]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  # Affinity terms with a namespaceSelector
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  # Gangs
  - apiGroups: [scheduling.x-k8s.io]
    resources: [podgroups]
    verbs: [list, watch]
  # --preempt. Leave these two out if you will not use it.
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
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
---
# --leader-elect. The Lease has the scheduler's name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: taskfit
  namespace: kube-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [taskfit]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: taskfit
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: taskfit
subjects:
  - kind: ServiceAccount
    name: taskfit
    namespace: taskfit
