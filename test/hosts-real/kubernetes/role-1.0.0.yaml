# The rules of the role that release 1.0.0 shipped, for an account of their own.
apiVersion: v1
kind: ServiceAccount
metadata: { name: release-1, namespace: taskfit }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: release-1 }
rules:
  - { apiGroups: [""], resources: [nodes, pods], verbs: [list, watch] }
  - { apiGroups: [""], resources: [pods/binding, events], verbs: [create] }
  - { apiGroups: [""], resources: [pods/status], verbs: [patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: release-1 }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: release-1 }
subjects:
  - { kind: ServiceAccount, name: release-1, namespace: taskfit }
