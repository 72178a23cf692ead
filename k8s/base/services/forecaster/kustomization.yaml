resources: [../../template]
nameSuffix: -forecaster
labels:
  - pairs: {app.kubernetes.io/component: forecaster}
    includeSelectors: true
components: [../../uses/database, ../../uses/nats, ../../uses/webhook]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: ballotcast}
      spec:
        template:
          spec:
            containers:
              - name: service
                args: [serve, forecaster]
                resources: {requests: {memory: 768Mi}, limits: {memory: 3Gi}}
