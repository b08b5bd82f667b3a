# The highest priority that is not the system's own, so that no workload can evict its scheduler.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: taskfit
value: 1000000000
description: For the taskfit scheduler itself.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: taskfit
  namespace: taskfit
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: taskfit
  template:
    metadata:
      labels:
        app.kubernetes.io/name: taskfit
    spec:
      serviceAccountName: taskfit
      priorityClassName: taskfit
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: taskfit
      containers:
        - name: scheduler
          image: registry.example.com/taskfit:1.1.0 # Build it from the Dockerfile in this folder.
          args: [kubernetes, --leader-elect, --policy, best-fit, --listen, "0.0.0.0:10251"]
          ports:
            - name: http
              containerPort: 10251
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            initialDelaySeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 250m, memory: 256Mi }
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
