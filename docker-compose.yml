# `docker compose up` needs no preparation. docs/operators/README.md is the guide.
name: ballotcast

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging: {driver: local}
  depends_on:
    secrets: {condition: service_completed_successfully}

x-image: &image
  <<: *confined
  image: ballotcast:local
  pull_policy: never

x-environment: &environment
  BALLOTCAST_SECRETS_FOLDER: /etc/secrets
  BALLOTCAST_HOST: 0.0.0.0
  BALLOTCAST_GRPC_PORT: 7400
  BALLOTCAST_METRICS_PORT: 7410
  BALLOTCAST_STARTUP_SECONDS: 45
  BALLOTCAST_INGEST_ADDRESS: ingest:7400
  BALLOTCAST_AVERAGES_ADDRESS: averages:7400
  BALLOTCAST_FUNDAMENTALS_ADDRESS: fundamentals:7400
  BALLOTCAST_TRENDS_ADDRESS: trends:7400
  BALLOTCAST_FORECASTER_ADDRESS: forecaster:7400
  BALLOTCAST_AGGREGATOR_ADDRESS: aggregator:7400
  BALLOTCAST_NIGHT_ADDRESS: night:7400

x-with-webhook: &with-webhook
  <<: *environment
  BALLOTCAST_WEBHOOK_URL: ${BALLOTCAST_WEBHOOK_URL:-}
  BALLOTCAST_WEBHOOK_SECRET: ${BALLOTCAST_WEBHOOK_SECRET:-}

x-service: &service
  <<: *image
  init: true
  env_file: [deploy/settings.env]
  environment: *environment
  stop_grace_period: 20s
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from http.client import HTTPConnection as C; c = C("127.0.0.1:7410"); c.request("GET", "/readyz"); exit(c.getresponse().status != 200)
    interval: 5s
    timeout: 5s
    start_period: 90s

x-estimator: &estimator
  <<: *service
  volumes: ["estimator-secrets:/etc/secrets:ro"]

x-stateful: &stateful
  <<: *service
  volumes: ["stateful-secrets:/etc/secrets:ro"]
  depends_on:
    postgres: &healthy {condition: service_healthy}
    nats: {condition: service_started}

services:
  # Builds the image, and fills the secrets' volumes. It is root only because root owns a new volume.
  secrets:
    <<: *image
    build: {context: ., dockerfile: deploy/Dockerfile}
    pull_policy: build
    user: "0:0"
    network_mode: none
    restart: "no"
    depends_on: {}
    entrypoint: [python, /opt/make_secrets.py, /secrets]
    volumes:
      - ./deploy/make_secrets.py:/opt/make_secrets.py:ro
      - all-secrets:/secrets/all
      - api-secrets:/secrets/api
      - stateful-secrets:/secrets/stateful
      - simulator-secrets:/secrets/simulator
      - estimator-secrets:/secrets/estimator
      - cli-secrets:/secrets/cli
      - postgres-secrets:/secrets/postgres
      - nats-secrets:/secrets/nats
      - prometheus-secrets:/secrets/prometheus
      - grafana-secrets:/secrets/grafana

  postgres:
    <<: *confined
    image: postgres:18
    user: postgres
    environment:
      POSTGRES_USER: ballotcast
      POSTGRES_PASSWORD_FILE: /etc/secrets/postgres-password
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    volumes: ["postgres-secrets:/etc/secrets:ro", "database:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ballotcast]
      interval: 5s
      start_period: 60s

  nats:
    <<: *confined
    image: nats:2.11-alpine
    user: "10001:10001"
    entrypoint: [nats-server]
    command: [--config=/etc/secrets/nats.conf, --addr=0.0.0.0, --jetstream, --store_dir=/tmp]
    volumes: ["nats-secrets:/etc/secrets:ro"]

  ingest:
    <<: *stateful
    command: [serve, ingest]
    environment: *with-webhook
    volumes: ["stateful-secrets:/etc/secrets:ro", "archive:/var/lib/ballotcast"]

  averages: {<<: *estimator, command: [serve, averages]}
  fundamentals: {<<: *estimator, command: [serve, fundamentals]}
  trends: {<<: *estimator, command: [serve, trends]}
  aggregator: {<<: *stateful, command: [serve, aggregator]}

  forecaster:
    <<: *stateful
    command: [serve, forecaster]
    environment: *with-webhook
    depends_on: {ingest: *healthy, averages: *healthy, fundamentals: *healthy, trends: *healthy, aggregator: *healthy}

  night:
    <<: *stateful
    command: [serve, night]
    environment:
      <<: *with-webhook
      BALLOTCAST_AP_KEY: ${BALLOTCAST_AP_KEY:-}
    volumes: ["stateful-secrets:/etc/secrets:ro", "rehearsals:/var/lib/ballotcast"]

  simulator:
    <<: *service
    command: [serve, simulator]
    scale: 2
    volumes: ["simulator-secrets:/etc/secrets:ro"]
    depends_on: {forecaster: *healthy}

  api:
    <<: *service
    command: [serve, api]
    environment:
      <<: *environment
      # Published forecasts need no key, as under `ballotcast up`: the ports below are on loopback.
      BALLOTCAST_OPEN_READS: ${BALLOTCAST_OPEN_READS:-true}
      BALLOTCAST_THEME: /etc/theme
    ports: ["127.0.0.1:7400:7400", "127.0.0.1:8400:8400"]
    volumes:
      - api-secrets:/etc/secrets:ro
      - &theme ${BALLOTCAST_THEME:-./deploy/theme}:/etc/theme:ro
    depends_on: {forecaster: *healthy, night: *healthy}

  # Publishes the sample's forecast, and exits. `docker compose run --rm cli status` runs any other command.
  cli:
    <<: *image
    command: [forecast]
    restart: "no"
    env_file: [deploy/settings.env]
    environment:
      BALLOTCAST_SECRETS_FOLDER: /etc/secrets
      BALLOTCAST_API_ADDRESS: api:7400
      BALLOTCAST_THEME: /etc/theme
    volumes: ["cli-secrets:/etc/secrets:ro", *theme]
    depends_on: {api: *healthy, simulator: *healthy}

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    entrypoint: [prometheus]
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=0.0.0.0:9090
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus-secrets:/etc/secrets:ro
      - metrics:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /etc/secrets/grafana-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/dashboards/desk.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/dashboards:ro
      - grafana-secrets:/etc/secrets:ro
      - grafana:/var/lib/grafana

volumes:
  database:
  rehearsals:
  archive:
  metrics:
  grafana:
  all-secrets:
  api-secrets:
  stateful-secrets:
  simulator-secrets:
  estimator-secrets:
  cli-secrets:
  postgres-secrets:
  nats-secrets:
  prometheus-secrets:
  grafana-secrets:
