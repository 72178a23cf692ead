# The readers' Ingress. Set its host, class and TLS for your controller (docs/operators/README.md).
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [ingress.yaml]
