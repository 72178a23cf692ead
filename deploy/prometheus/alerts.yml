# `page` should wake an operator, `warning` can wait for the morning, and `desk` is for the editors.
groups:
  - name: ballotcast
    rules:
      - alert: ServiceDown
        # A replica that is gone leaves no target behind, so each service is asked for by name.
        expr: |
          max by (service) (ballotcast_ready) == 0
          or absent(ballotcast_ready{service="api"})
          or absent(ballotcast_ready{service="ingest"})
          or absent(ballotcast_ready{service="averages"})
          or absent(ballotcast_ready{service="fundamentals"})
          or absent(ballotcast_ready{service="trends"})
          or absent(ballotcast_ready{service="forecaster"})
          or absent(ballotcast_ready{service="aggregator"})
          or absent(ballotcast_ready{service="night"})
          or absent(ballotcast_ready{service="simulator"})
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.service }} has no ready replica"
          runbook: docs/operators/alerts.md#servicedown

      - alert: CallsFailing
        expr: |
          sum by (service) (rate(ballotcast_requests_total{code=~"INTERNAL|UNAVAILABLE"}[5m]))
          / sum by (service) (rate(ballotcast_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.service }} fails over 5% of its calls"
          runbook: docs/operators/alerts.md#callsfailing

      - alert: ReadsSlow
        expr: |
          histogram_quantile(0.95, sum by (le) (
            rate(ballotcast_request_duration_seconds_bucket{service="api", method="GetForecast"}[5m])
          )) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of reads of a forecast take more than a second
          runbook: docs/operators/alerts.md#readsslow

      - alert: TaskFailing
        expr: sum by (service, task) (rate(ballotcast_task_failures_total[2m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} keeps failing at {{ $labels.task }}"
          runbook: docs/operators/alerts.md#taskfailing

      - alert: LogLinesLost
        expr: sum by (instance) (increase(ballotcast_log_lines_lost_total[10m])) > 0
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot write its log, so its disk may be full"
          runbook: docs/operators/alerts.md#loglineslost

      - alert: QueueBacklog
        expr: max by (queue) (ballotcast_queue_depth) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The queue of {{ $labels.queue }} has not emptied in 10 minutes"
          runbook: docs/operators/alerts.md#queuebacklog

      - alert: MessagesRedelivered
        expr: sum by (queue) (rate(ballotcast_queue_redeliveries_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} keep being delivered again"
          runbook: docs/operators/alerts.md#messagesredelivered

      - alert: RunFailed
        expr: sum(increase(ballotcast_runs_total{outcome="failed"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A Run failed
          runbook: docs/operators/alerts.md#runfailed

      - alert: RunStuck
        expr: max(ballotcast_longest_run_seconds) > 15 * 60
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A Run has been under way for over 15 minutes
          runbook: docs/operators/alerts.md#runstuck

      - alert: CatalogueStale
        expr: |
          time() - min(ballotcast_catalogue_timestamp_seconds > 0) > 300
          or time() - min(ballotcast_nights_timestamp_seconds > 0) > 300
        labels: {severity: page}
        annotations:
          summary: api has not heard for 5 minutes what is published or withdrawn
          runbook: docs/operators/alerts.md#cataloguestale

      - alert: ForecastStale
        # Daily Runs end on election day. The sample's election is long past.
        expr: |
          time() - max by (cycle) (ballotcast_published_timestamp_seconds) > 26 * 3600
          and time() < max by (cycle) (ballotcast_election_timestamp_seconds) + 24 * 3600
          unless on (cycle) ballotcast_scheduled{product="forecast"} == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "The forecast for {{ $labels.cycle }} is over 26 hours old"
          runbook: docs/operators/alerts.md#forecaststale

      - alert: TrackerStale
        expr: |
          time() - max by (cycle, tracker) (ballotcast_tracker_timestamp_seconds) > 26 * 3600
          and on (cycle) time() < max by (cycle) (ballotcast_election_timestamp_seconds) + 24 * 3600
          unless on (cycle, tracker) label_replace(ballotcast_scheduled == 0, "tracker", "$1", "product", "(.*)")
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "The {{ $labels.tracker }} tracker for {{ $labels.cycle }} is over 26 hours old"
          runbook: docs/operators/alerts.md#trackerstale

      - alert: PollsStale
        # A daily Run is fresh even when its polls are not. The limit is 30 days, and 7 in the last 60 of a campaign.
        expr: |
          (
            time() - max by (cycle, product) (ballotcast_newest_poll_timestamp_seconds) > 30 * 86400
            or (
              time() - max by (cycle, product) (ballotcast_newest_poll_timestamp_seconds) > 7 * 86400
              and on (cycle) time() > max by (cycle) (ballotcast_election_timestamp_seconds) - 60 * 86400
            )
          )
          and on (cycle) time() < max by (cycle) (ballotcast_election_timestamp_seconds) + 24 * 3600
          unless on (cycle, product) ballotcast_scheduled == 0
        for: 5m
        labels: {severity: desk}
        annotations:
          summary: "The {{ $labels.product }} figures for {{ $labels.cycle }} rest on no recent poll"
          runbook: docs/operators/alerts.md#pollsstale

      - alert: WebhookFailing
        expr: |
          sum(increase(ballotcast_webhook_posts_total{outcome="failed"}[70m])) > 0
          unless sum(increase(ballotcast_webhook_posts_total{outcome="delivered"}[70m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The desk's webhook takes no events
          runbook: docs/operators/alerts.md#webhookfailing

      - alert: RunHeld
        expr: max(ballotcast_runs_waiting{status="held"}) > 0
        for: 1h
        labels: {severity: desk}
        annotations:
          summary: A Run has waited an hour for an editor
          runbook: docs/operators/alerts.md#runheld

      - alert: RowsWaiting
        expr: max by (cycle) (ballotcast_waiting_rows) > 0
        for: 2h
        labels: {severity: desk}
        annotations:
          summary: "Polls for {{ $labels.cycle }} have waited two hours for an editor"
          runbook: docs/operators/alerts.md#rowswaiting

      - alert: FeedBroken
        expr: max by (feed) (ballotcast_feed_failures) > 0
        for: 30m
        labels: {severity: desk}
        annotations:
          summary: "Feed {{ $labels.feed }} has failed for 30 minutes"
          runbook: docs/operators/alerts.md#feedbroken

      - alert: FeedWaiting
        expr: max by (feed) (ballotcast_feed_waiting) > 0
        labels: {severity: desk}
        annotations:
          summary: "Feed {{ $labels.feed }} stores nothing until an editor says how it is read"
          runbook: docs/operators/alerts.md#feedwaiting

      - alert: PollsRejected
        expr: |
          sum(increase(ballotcast_input_rows_total{kind="polls", outcome="rejected"}[1h]))
          > 10 + sum(increase(ballotcast_input_rows_total{kind="polls", outcome!="rejected"}[1h]))
        labels: {severity: desk}
        annotations:
          summary: More poll rows were rejected than stored in the last hour
          runbook: docs/operators/alerts.md#pollsrejected

      - alert: NightAlarm
        expr: max by (night) (ballotcast_night_alarms{night!~"rehearsal.*"}) > 0
        labels: {severity: page}
        annotations:
          summary: "The AP has turned from a call that readers got on election night {{ $labels.night }}"
          runbook: docs/operators/alerts.md#nightalarm

      - alert: NightStale
        expr: max by (night) (ballotcast_night_stale{night!~"rehearsal.*"}) > 0
        labels: {severity: page}
        annotations:
          summary: "Election night {{ $labels.night }}'s counts are stale"
          runbook: docs/operators/alerts.md#nightstale

      - alert: NightBehind
        expr: max by (night) (ballotcast_night_behind_seconds{night!~"rehearsal.*"}) > 15
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "Election night {{ $labels.night }}'s counts are not reaching readers"
          runbook: docs/operators/alerts.md#nightbehind

      - alert: NightEstimateFailing
        expr: max by (night) (ballotcast_night_estimate{night!~"rehearsal.*", state="failing"}) > 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "Election night {{ $labels.night }}'s estimate cannot be made"
          runbook: docs/operators/alerts.md#nightestimatefailing

      - alert: NightFeedFailing
        expr: max by (night) (ballotcast_night_feeds_failing{night!~"rehearsal.*"}) > 0
        for: 1m
        labels: {severity: desk}
        annotations:
          summary: "A feed of election night {{ $labels.night }} is failing"
          runbook: docs/operators/alerts.md#nightfeedfailing

      - alert: NightFeedWaiting
        expr: max by (night) (ballotcast_night_feeds_waiting{night!~"rehearsal.*"}) > 0
        labels: {severity: desk}
        annotations:
          summary: "A feed of election night {{ $labels.night }} stores nothing until an editor says how it is read"
          runbook: docs/operators/alerts.md#nightfeedwaiting

      - alert: NightWaiting
        expr: max by (night) (ballotcast_night_units{night!~"rehearsal.*", state=~"proposed|set_aside"}) > 0
        for: 10m
        labels: {severity: desk}
        annotations:
          summary: "Election night {{ $labels.night }} has proposals or counts that wait for an editor"
          runbook: docs/operators/alerts.md#nightwaiting
