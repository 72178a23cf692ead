# Nothing passes but the cluster's DNS, and what is listed below. Each overlay adds PostgreSQL and NATS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny-by-default}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
      to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: api-clients}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: api}}
  ingress:
    - ports: [{port: 7400}, {port: 8400}]
      from:
        - namespaceSelector: {matchLabels: {ballotcast/client: "true"}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: api}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: api}}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 7400}]
      to:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [ingest, forecaster, night]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: ingest}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: ingest}}
  ingress:
    - ports: [{port: 7400}]
      from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [api, forecaster, night, averages, fundamentals, trends]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: estimators}
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [averages, fundamentals, trends]}
  ingress:
    - ports: [{port: 7400}]
      from:
        - podSelector: {matchLabels: {app.kubernetes.io/component: forecaster}}
  egress:
    - ports: [{port: 7400}]
      to:
        - podSelector: {matchLabels: {app.kubernetes.io/component: ingest}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: forecaster}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: forecaster}}
  ingress:
    - ports: [{port: 7400}]
      from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [api, night, simulator]}
  egress:
    - ports: [{port: 7400}]
      to:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [ingest, aggregator, averages, fundamentals, trends]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: aggregator}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: aggregator}}
  ingress:
    - ports: [{port: 7400}]
      from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [forecaster]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: night}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: night}}
  ingress:
    - ports: [{port: 7400}]
      from:
        - podSelector: {matchLabels: {app.kubernetes.io/component: api}}
  egress:
    - ports: [{port: 7400}]
      to:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [ingest, forecaster]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: simulator}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: simulator}}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 7400}]
      to:
        - podSelector: {matchLabels: {app.kubernetes.io/component: forecaster}}
---
# Feeds, the archive and the webhook: public addresses only, so a feed cannot point inside your network.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: internet}
spec:
  podSelector: {matchLabels: {ballotcast/uses-internet: "true"}}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 80}, {port: 443}]
      to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
