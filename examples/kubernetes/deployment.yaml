apiVersion: apps/v1
kind: Deployment
metadata:
  name: taskfit
  namespace: taskfit
spec:
  # There is no leader election, and two schedulers could give away the same room. Recreate stops the old one first.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: taskfit
  template:
    metadata:
      labels:
        app.kubernetes.io/name: taskfit
    spec:
      serviceAccountName: taskfit
      containers:
        - name: scheduler
          image: registry.example.com/taskfit:1.0.0 # Build it from the Dockerfile in this folder.
          args: [kubernetes, --policy, best-fit, --listen, "0.0.0.0:10251"]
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
