- id: web
  count: 3
  resources: { CPU: 4, memory: 8Gi }
  spread: { group: web, maxPerDomain: 1 }
- id: infer
  resources: { CPU: 2, GPU: { devices: 2, size: 0.25 } }
  prefer: [{ selector: { model: A100 } }]
  tolerations: [reserved]
