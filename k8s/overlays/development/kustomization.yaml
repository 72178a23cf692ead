# For a local cluster. It needs no operator: only the image and the Secret (docs/operators/README.md).
namespace: ballotcast-development
resources:
  - ../../base
  - postgres.yaml
  - nats.yaml

configMapGenerator:
  - name: ballotcast-settings
    behavior: merge
    literals:
      # So that a browser can read the page through `kubectl port-forward`.
      - BALLOTCAST_OPEN_READS=true
