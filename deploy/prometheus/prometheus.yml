global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: ballotcast
    authorization:
      credentials_file: /etc/secrets/BALLOTCAST_METRICS_TOKEN
    # Docker's DNS gives an address for each replica.
    dns_sd_configs:
      - names: [api, ingest, averages, fundamentals, trends, forecaster, aggregator, night, simulator]
        type: A
        port: 7410
        refresh_interval: 10s
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: component}
