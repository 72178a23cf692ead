# For your own PostgreSQL and NATS, with TLS on every connection but the metrics port (docs/operators/README.md).
namespace: ballotcast
resources:
  - ../../base
  - network.yaml
components:
  - ../../components/autoscaling
  - ../../components/ingress
  - ../../components/monitoring

images:
  - {name: ballotcast, newName: registry.example.org/ballotcast, newTag: your-release}

configMapGenerator:
  - name: ballotcast-settings
    behavior: merge
    literals:
      - BALLOTCAST_CONSOLE_URL=https://localhost:8400/desk/
      - BALLOTCAST_TLS_CERT_FILE=/etc/tls/tls.crt
      - BALLOTCAST_TLS_KEY_FILE=/etc/tls/tls.key
      - BALLOTCAST_TLS_CA_FILE=/etc/tls/ca.crt
      - BALLOTCAST_NATS_CA_FILE=/etc/authorities/nats.crt
      - PGSSLMODE=verify-full
      - PGSSLROOTCERT=/etc/authorities/postgres.crt

patches:
  - target: {kind: Deployment}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: every-service}
      spec:
        template:
          spec:
            containers:
              - name: service
                volumeMounts:
                  - {name: tls, mountPath: /etc/tls, readOnly: true}
                  - {name: authorities, mountPath: /etc/authorities, readOnly: true}
            volumes:
              - {name: tls, secret: {secretName: ballotcast-tls, defaultMode: 0440}}
              - {name: authorities, secret: {secretName: ballotcast-authorities}}
  - target: {kind: Deployment, labelSelector: ballotcast/uses-database}
    patch: |
      - op: add
        path: /spec/template/spec/initContainers/0/volumeMounts
        value:
          - {name: tls, mountPath: /etc/tls, readOnly: true}
          - {name: authorities, mountPath: /etc/authorities, readOnly: true}
