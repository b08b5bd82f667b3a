apiVersion: apps/v1
kind: Deployment
metadata: { name: shop }
spec:
  replicas: 3
  selector: { matchLabels: { app: shop } }
  template:
    metadata: { labels: { app: shop } }
    spec: { containers: [{ name: main, image: shop, resources: { requests: { cpu: "1", memory: 1Gi } } }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: ledger }
spec:
  replicas: 2
  selector: { matchLabels: { app: ledger } }
  template:
    metadata: { labels: { app: ledger } }
    spec: { containers: [{ name: main, image: ledger, resources: { requests: { cpu: "1", memory: 4Gi } } }] }
---
apiVersion: batch/v1
kind: Job
metadata: { name: backfill }
spec:
  parallelism: 2
  completions: 10
  template:
    spec:
      { restartPolicy: Never, containers: [{ name: main, image: backfill, resources: { requests: { cpu: 500m } } }] }
---
apiVersion: v1
kind: Service
metadata: { name: shop }
spec: { ports: [{ port: 80 }] }
