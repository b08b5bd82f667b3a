apiVersion: v1
kind: Pod
metadata:
  name: hello-taskfit
spec:
  schedulerName: taskfit
  containers:
    - name: pause
      image: registry.k8s.io/pause:3.10
      resources:
        requests: { cpu: 100m, memory: 16Mi }
