# For `promtool test rules`. The series are made up, and start at time 0.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a service is down when no replica is ready, or none is left
    interval: 1m
    input_series:
      - {series: 'ballotcast_ready{service="api", instance="a"}', values: 1x20}
      - {series: 'ballotcast_ready{service="api", instance="b"}', values: 0x20}
      - {series: 'ballotcast_ready{service="ingest"}', values: 1x4 0x15}
      - {series: 'ballotcast_ready{service="averages"}', values: 1x20}
      - {series: 'ballotcast_ready{service="fundamentals"}', values: 1x20}
      - {series: 'ballotcast_ready{service="trends"}', values: 1x20}
      - {series: 'ballotcast_ready{service="forecaster"}', values: 1x20}
      - {series: 'ballotcast_ready{service="aggregator"}', values: 1x20}
      - {series: 'ballotcast_ready{service="night"}', values: 1x4 stale}
      - {series: 'ballotcast_ready{service="simulator"}', values: 1x4 stale}
    alert_rule_test:
      - {alertname: ServiceDown, eval_time: 7m}
      - alertname: ServiceDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: page, service: ingest}
            exp_annotations:
              summary: ingest has no ready replica
              runbook: docs/operators/alerts.md#servicedown
          - exp_labels: {severity: page, service: night}
            exp_annotations:
              summary: night has no ready replica
              runbook: docs/operators/alerts.md#servicedown
          - exp_labels: {severity: page, service: simulator}
            exp_annotations:
              summary: simulator has no ready replica
              runbook: docs/operators/alerts.md#servicedown

  - name: our failures count, and callers' mistakes do not
    interval: 1m
    input_series:
      - {series: 'ballotcast_requests_total{service="api", code="OK"}', values: 0+10x30}
      - {series: 'ballotcast_requests_total{service="api", code="NOT_FOUND"}', values: 0+10x30}
      - {series: 'ballotcast_requests_total{service="ingest", code="OK"}', values: 0+10x30}
      - {series: 'ballotcast_requests_total{service="ingest", code="INTERNAL"}', values: 0+1x30}
    alert_rule_test:
      - {alertname: CallsFailing, eval_time: 9m}
      - alertname: CallsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: page, service: ingest}
            exp_annotations:
              summary: ingest fails over 5% of its calls
              runbook: docs/operators/alerts.md#callsfailing

  - name: reads turn slow after 20 minutes
    interval: 1m
    input_series:
      - {series: 'ballotcast_request_duration_seconds_bucket{service="api", method="GetForecast", le="1.0"}', values: 0+10x20 200+5x20}
      - {series: 'ballotcast_request_duration_seconds_bucket{service="api", method="GetForecast", le="2.5"}', values: 0+10x41}
      - {series: 'ballotcast_request_duration_seconds_bucket{service="api", method="GetForecast", le="+Inf"}', values: 0+10x41}
    alert_rule_test:
      - {alertname: ReadsSlow, eval_time: 20m}
      - alertname: ReadsSlow
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 5% of reads of a forecast take more than a second
              runbook: docs/operators/alerts.md#readsslow

  - name: a task that fails once is left alone
    interval: 1m
    input_series:
      - {series: 'ballotcast_task_failures_total{service="api", task="load_keys"}', values: 0 1x30}
      - {series: 'ballotcast_task_failures_total{service="ingest", task="fetch_feeds"}', values: 0+9x30}
    alert_rule_test:
      - {alertname: TaskFailing, eval_time: 9m}
      - alertname: TaskFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: ingest, task: fetch_feeds}
            exp_annotations:
              summary: ingest keeps failing at fetch_feeds
              runbook: docs/operators/alerts.md#taskfailing

  - name: a log cannot be written for a while
    interval: 1m
    input_series:
      - {series: 'ballotcast_log_lines_lost_total{instance="a"}', values: 0x30}
      - {series: 'ballotcast_log_lines_lost_total{instance="b"}', values: 0x4 9x25}
    alert_rule_test:
      - {alertname: LogLinesLost, eval_time: 4m}
      - alertname: LogLinesLost
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page, instance: b}
            exp_annotations:
              summary: b cannot write its log, so its disk may be full
              runbook: docs/operators/alerts.md#loglineslost
      - {alertname: LogLinesLost, eval_time: 20m}

  - name: a Run does not end
    interval: 1m
    input_series:
      - {series: ballotcast_longest_run_seconds, values: 0+60x20 0x5}
    alert_rule_test:
      - {alertname: RunStuck, eval_time: 15m}
      - alertname: RunStuck
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: A Run has been under way for over 15 minutes
              runbook: docs/operators/alerts.md#runstuck
      - {alertname: RunStuck, eval_time: 22m}

  - name: a queue that empties is no backlog
    interval: 1m
    input_series:
      - {series: 'ballotcast_queue_depth{queue="results"}', values: 900x5 0 900x9}
      - {series: 'ballotcast_queue_depth{queue="batches"}', values: 40x20}
    alert_rule_test:
      - {alertname: QueueBacklog, eval_time: 9m}
      - alertname: QueueBacklog
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, queue: batches}
            exp_annotations:
              summary: The queue of batches has not emptied in 10 minutes
              runbook: docs/operators/alerts.md#queuebacklog

  - name: one restart's redeliveries are left alone
    interval: 1m
    input_series:
      - {series: 'ballotcast_queue_redeliveries_total{queue="results"}', values: 0 25x30}
      - {series: 'ballotcast_queue_redeliveries_total{queue="batches"}', values: 0+5x30}
    alert_rule_test:
      - {alertname: MessagesRedelivered, eval_time: 10m}
      - alertname: MessagesRedelivered
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, queue: batches}
            exp_annotations:
              summary: batches keep being delivered again
              runbook: docs/operators/alerts.md#messagesredelivered

  - name: a Run fails after others were published
    interval: 1m
    input_series:
      - {series: 'ballotcast_runs_total{outcome="published"}', values: 0+1x20}
      - {series: 'ballotcast_runs_total{outcome="failed"}', values: 0x10 1x10}
    alert_rule_test:
      - {alertname: RunFailed, eval_time: 10m}
      - alertname: RunFailed
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A Run failed
              runbook: docs/operators/alerts.md#runfailed

  - name: one replica of api stops hearing, and another has only just started
    interval: 1m
    input_series:
      - {series: 'ballotcast_catalogue_timestamp_seconds{instance="a"}', values: 1+60x10 601x10}
      - {series: 'ballotcast_catalogue_timestamp_seconds{instance="b"}', values: 0x20}
    alert_rule_test:
      - {alertname: CatalogueStale, eval_time: 14m}
      - alertname: CatalogueStale
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: api has not heard for 5 minutes what is published or withdrawn
              runbook: docs/operators/alerts.md#cataloguestale

  - name: api still hears from the forecaster, but not from night
    interval: 1m
    input_series:
      - {series: 'ballotcast_catalogue_timestamp_seconds{instance="a"}', values: 1+60x20}
      - {series: 'ballotcast_nights_timestamp_seconds{instance="a"}', values: 1+60x10 601x10}
    alert_rule_test:
      - {alertname: CatalogueStale, eval_time: 14m}
      - alertname: CatalogueStale
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: api has not heard for 5 minutes what is published or withdrawn
              runbook: docs/operators/alerts.md#cataloguestale

  - name: a live campaign's forecast goes stale, but not a finished election's or the sample's
    interval: 1m
    input_series:
      - {series: 'ballotcast_published_timestamp_seconds{cycle="sample"}', values: 0x1700}
      - {series: 'ballotcast_election_timestamp_seconds{cycle="sample"}', values: -86400x1700}
      - {series: 'ballotcast_published_timestamp_seconds{cycle="2024"}', values: 0x1700}
      - {series: 'ballotcast_election_timestamp_seconds{cycle="2024"}', values: 0x1700}
      - {series: 'ballotcast_published_timestamp_seconds{cycle="2028"}', values: 0x1700}
      - {series: 'ballotcast_election_timestamp_seconds{cycle="2028"}', values: 864000x1700}
    alert_rule_test:
      - {alertname: ForecastStale, eval_time: 25h}
      - alertname: ForecastStale
        eval_time: 27h
        exp_alerts:
          - exp_labels: {severity: page, cycle: "2028"}
            exp_annotations:
              summary: The forecast for 2028 is over 26 hours old
              runbook: docs/operators/alerts.md#forecaststale

  - name: one tracker goes stale, but not one that is updated or a finished election's
    interval: 1m
    input_series:
      - {series: 'ballotcast_tracker_timestamp_seconds{cycle="2024", tracker="general"}', values: 0x1700}
      - {series: 'ballotcast_election_timestamp_seconds{cycle="2024"}', values: 0x1700}
      - {series: 'ballotcast_tracker_timestamp_seconds{cycle="2028", tracker="approval"}', values: 0x1700}
      - {series: 'ballotcast_tracker_timestamp_seconds{cycle="2028", tracker="primary"}', values: 0x1439 86400x260}
      - {series: 'ballotcast_election_timestamp_seconds{cycle="2028"}', values: 864000x1700}
    alert_rule_test:
      - {alertname: TrackerStale, eval_time: 25h}
      - alertname: TrackerStale
        eval_time: 27h
        exp_alerts:
          - exp_labels: {severity: page, cycle: "2028", tracker: approval}
            exp_annotations:
              summary: The approval tracker for 2028 is over 26 hours old
              runbook: docs/operators/alerts.md#trackerstale

  - name: a product that is off raises no alert, and one that is on beside it does
    interval: 1m
    input_series:
      - {series: 'ballotcast_election_timestamp_seconds{cycle="2028"}', values: 864000x1700}
      - {series: 'ballotcast_published_timestamp_seconds{cycle="2028"}', values: 0x1700}
      - {series: 'ballotcast_tracker_timestamp_seconds{cycle="2028", tracker="approval"}', values: 0x1700}
      - {series: 'ballotcast_tracker_timestamp_seconds{cycle="2028", tracker="primary"}', values: 0x1700}
      - {series: 'ballotcast_newest_poll_timestamp_seconds{cycle="2028", product="primary"}', values: -8640000x1700}
      - {series: 'ballotcast_scheduled{cycle="2028", product="forecast"}', values: 0x1700}
      - {series: 'ballotcast_scheduled{cycle="2028", product="approval"}', values: 1x1700}
      - {series: 'ballotcast_scheduled{cycle="2028", product="primary"}', values: 0x1700}
    alert_rule_test:
      - {alertname: ForecastStale, eval_time: 27h}
      - {alertname: PollsStale, eval_time: 27h}
      - alertname: TrackerStale
        eval_time: 27h
        exp_alerts:
          - exp_labels: {severity: page, cycle: "2028", tracker: approval}
            exp_annotations:
              summary: The approval tracker for 2028 is over 26 hours old
              runbook: docs/operators/alerts.md#trackerstale

  - name: polls are old after 30 days, or 7 near the election, and never once it is over
    interval: 1m
    input_series:
      # The elections are 2 days past, 50 days ahead and 400 days ahead.
      - {series: 'ballotcast_election_timestamp_seconds{cycle="2024"}', values: -172800x10}
      - {series: 'ballotcast_election_timestamp_seconds{cycle="2028"}', values: 4320000x10}
      - {series: 'ballotcast_election_timestamp_seconds{cycle="2032"}', values: 34560000x10}
      # The polls are 100, 8, 6, 31 and 29 days old.
      - {series: 'ballotcast_newest_poll_timestamp_seconds{cycle="2024", product="forecast"}', values: -8640000x10}
      - {series: 'ballotcast_newest_poll_timestamp_seconds{cycle="2028", product="forecast"}', values: -691200x10}
      - {series: 'ballotcast_newest_poll_timestamp_seconds{cycle="2028", product="general"}', values: -518400x10}
      - {series: 'ballotcast_newest_poll_timestamp_seconds{cycle="2032", product="approval"}', values: -2678400x10}
      - {series: 'ballotcast_newest_poll_timestamp_seconds{cycle="2032", product="primary"}', values: -2505600x10}
      - {series: 'ballotcast_scheduled{cycle="2032", product="approval"}', values: 1x10}
    alert_rule_test:
      - alertname: PollsStale
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: desk, cycle: "2028", product: forecast}
            exp_annotations:
              summary: The forecast figures for 2028 rest on no recent poll
              runbook: docs/operators/alerts.md#pollsstale
          - exp_labels: {severity: desk, cycle: "2032", product: approval}
            exp_annotations:
              summary: The approval figures for 2032 rest on no recent poll
              runbook: docs/operators/alerts.md#pollsstale

  - name: the webhook fails, and nothing has got through for over an hour
    interval: 1m
    input_series:
      - {series: 'ballotcast_webhook_posts_total{outcome="failed"}', values: 0+1x120}
      - {series: 'ballotcast_webhook_posts_total{outcome="delivered"}', values: 0 1x120}
    alert_rule_test:
      - {alertname: WebhookFailing, eval_time: 1h}
      - alertname: WebhookFailing
        eval_time: 100m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The desk's webhook takes no events
              runbook: docs/operators/alerts.md#webhookfailing

  - name: suspect rows wait in one cycle, and are settled in another
    interval: 1m
    input_series:
      - {series: 'ballotcast_waiting_rows{cycle="2024"}', values: 1x60 0x70}
      - {series: 'ballotcast_waiting_rows{cycle="2028", instance="a"}', values: 2x130}
      - {series: 'ballotcast_waiting_rows{cycle="2028", instance="b"}', values: 2x130}
    alert_rule_test:
      - {alertname: RowsWaiting, eval_time: 119m}
      - alertname: RowsWaiting
        eval_time: 121m
        exp_alerts:
          - exp_labels: {severity: desk, cycle: "2028"}
            exp_annotations:
              summary: Polls for 2028 have waited two hours for an editor
              runbook: docs/operators/alerts.md#rowswaiting

  - name: a held Run waits
    interval: 1m
    input_series:
      - {series: 'ballotcast_runs_waiting{status="held"}', values: 1x70}
    alert_rule_test:
      - {alertname: RunHeld, eval_time: 59m}
      - alertname: RunHeld
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: desk}
            exp_annotations:
              summary: A Run has waited an hour for an editor
              runbook: docs/operators/alerts.md#runheld

  - name: a feed that recovers is not broken
    interval: 1m
    input_series:
      - {series: 'ballotcast_feed_failures{feed="a"}', values: 1x10 0x30}
      - {series: 'ballotcast_feed_failures{feed="b"}', values: 1x40}
    alert_rule_test:
      - {alertname: FeedBroken, eval_time: 29m}
      - alertname: FeedBroken
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: desk, feed: b}
            exp_annotations:
              summary: Feed b has failed for 30 minutes
              runbook: docs/operators/alerts.md#feedbroken

  - name: a feed that waits for an editor alerts at once, unless it is a rehearsal's
    interval: 1m
    input_series:
      - {series: 'ballotcast_feed_waiting{feed="a"}', values: 0x4 1x10}
      - {series: 'ballotcast_night_feeds_waiting{night="2028"}', values: 0x4 1x10}
      - {series: 'ballotcast_night_feeds_waiting{night="rehearsal 2020"}', values: 1x15}
    alert_rule_test:
      - {alertname: FeedWaiting, eval_time: 4m}
      - alertname: FeedWaiting
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: desk, feed: a}
            exp_annotations:
              summary: Feed a stores nothing until an editor says how it is read
              runbook: docs/operators/alerts.md#feedwaiting
      - {alertname: NightFeedWaiting, eval_time: 4m}
      - alertname: NightFeedWaiting
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: desk, night: "2028"}
            exp_annotations:
              summary: A feed of election night 2028 stores nothing until an editor says how it is read
              runbook: docs/operators/alerts.md#nightfeedwaiting

  - name: a few rejected rows are ordinary, and a whole file of them is not
    interval: 1m
    input_series:
      - {series: 'ballotcast_input_rows_total{kind="polls", outcome="new"}', values: 0 20x30}
      - {series: 'ballotcast_input_rows_total{kind="polls", outcome="rejected"}', values: 0 5x10 200x19}
    alert_rule_test:
      - {alertname: PollsRejected, eval_time: 10m}
      - alertname: PollsRejected
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: desk}
            exp_annotations:
              summary: More poll rows were rejected than stored in the last hour
              runbook: docs/operators/alerts.md#pollsrejected

  - name: a real night's troubles raise alerts, and a rehearsal's do not
    interval: 1m
    input_series:
      - {series: 'ballotcast_night_stale{night="2028"}', values: 0x4 1x20}
      - {series: 'ballotcast_night_stale{night="rehearsal 2020"}', values: 1x25}
      - {series: 'ballotcast_night_behind_seconds{night="2028"}', values: 0x4 40x20}
      - {series: 'ballotcast_night_behind_seconds{night="rehearsal 2020"}', values: 40x25}
      - {series: 'ballotcast_night_estimate{night="2028", state="failing"}', values: 0x4 1x20}
      - {series: 'ballotcast_night_estimate{night="rehearsal 2020", state="failing"}', values: 1x25}
      - {series: 'ballotcast_night_feeds_failing{night="2028"}', values: 0x4 1x20}
      - {series: 'ballotcast_night_feeds_failing{night="rehearsal 2020"}', values: 1x25}
      - {series: 'ballotcast_night_units{night="2028", state="set_aside"}', values: 0x4 2x20}
      - {series: 'ballotcast_night_units{night="rehearsal 2020", state="set_aside"}', values: 2x25}
    alert_rule_test:
      - {alertname: NightStale, eval_time: 4m}
      - alertname: NightStale
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, night: "2028"}
            exp_annotations:
              summary: Election night 2028's counts are stale
              runbook: docs/operators/alerts.md#nightstale
      - {alertname: NightBehind, eval_time: 4m}
      - alertname: NightBehind
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, night: "2028"}
            exp_annotations:
              summary: Election night 2028's counts are not reaching readers
              runbook: docs/operators/alerts.md#nightbehind
      - {alertname: NightEstimateFailing, eval_time: 4m}
      - alertname: NightEstimateFailing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, night: "2028"}
            exp_annotations:
              summary: Election night 2028's estimate cannot be made
              runbook: docs/operators/alerts.md#nightestimatefailing
      - {alertname: NightFeedFailing, eval_time: 4m}
      - alertname: NightFeedFailing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: desk, night: "2028"}
            exp_annotations:
              summary: A feed of election night 2028 is failing
              runbook: docs/operators/alerts.md#nightfeedfailing
      - {alertname: NightWaiting, eval_time: 14m}
      - alertname: NightWaiting
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: desk, night: "2028"}
            exp_annotations:
              summary: Election night 2028 has proposals or counts that wait for an editor
              runbook: docs/operators/alerts.md#nightwaiting

  - name: an alarm is raised at once and ends when an editor decides, and a rehearsal raises none
    interval: 1m
    input_series:
      - {series: 'ballotcast_night_alarms{night="2028"}', values: 0 0 1 1 0}
      - {series: 'ballotcast_night_alarms{night="rehearsal 2028"}', values: 1x4}
    alert_rule_test:
      - {alertname: NightAlarm, eval_time: 1m}
      - alertname: NightAlarm
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: page, night: "2028"}
            exp_annotations:
              summary: The AP has turned from a call that readers got on election night 2028
              runbook: docs/operators/alerts.md#nightalarm
      - {alertname: NightAlarm, eval_time: 4m}
