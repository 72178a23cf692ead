# One replica writes each night and the other stands by, so more replicas add nothing and it is not autoscaled.
resources: [../../template]
nameSuffix: -night
labels:
  - pairs: {app.kubernetes.io/component: night}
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
                args: [serve, night]
                env:
                  - name: BALLOTCAST_AP_KEY
                    valueFrom: {secretKeyRef: {name: ballotcast, key: BALLOTCAST_AP_KEY, optional: true}}
                resources: {requests: {memory: 512Mi}, limits: {memory: 2Gi}}
                volumeMounts:
                  - {name: archive, mountPath: /var/lib/ballotcast}
            volumes:
              - {name: archive, emptyDir: {sizeLimit: 1Gi}}
