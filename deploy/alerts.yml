# Example Prometheus alerts. They assume that each front's --metrics-listen is scraped as the job "vidimus".
groups:
  - name: vidimus
    rules:
      - alert: VidimusDown
        expr: up{job="vidimus"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: VidimusCannotSeal
        expr: vidimus_worker_capacity == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "No worker can seal, so new calls get 503. Check the workers, their certificate and Redis."

      - alert: VidimusErrors
        expr: |
          sum(rate(vidimus_requests_total{status=~"5..", route!="/readyz"}[5m]))
            / sum(rate(vidimus_requests_total{route!~"/readyz|/healthz"}[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "Over 1% of requests end in a 5xx. The log gives each one's cause."

      - alert: VidimusEvidenceFailed
        expr: sum(increase(vidimus_requests_total{code="evidence_failed", method="POST"}[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: "An accepted call has failed. Search the log for its request id."

      - alert: VidimusBacklog
        expr: max(vidimus_backlog_documents) > 5000 or max(vidimus_backlog_bytes) > 512 * 1024 * 1024
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "The backlog is over half full. Add workers."

      - alert: VidimusSlowCommits
        expr: histogram_quantile(0.99, sum by (le) (rate(vidimus_stage_seconds_bucket{stage="commit"}[10m]))) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Commits take over a second. Check the database and its disk."

      - alert: VidimusTimestampFailures
        expr: max(rate(vidimus_tsa_failures_total[5m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "A timestamp server keeps failing. If all do, calls fail after 15 minutes."

      - alert: VidimusCertificateExpiring
        expr: min by (certificate) (vidimus_certificate_days_left) < 30
        labels: {severity: ticket}
        annotations:
          summary: 'A signing certificate expires in {{ printf "%.0f" $value }} days. Renew it, and replace its files.'

      - alert: VidimusClientsRefused
        expr: sum by (counter) (rate(vidimus_refusals_total{counter=~"standard|evidence|backlog"}[15m])) > 1
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "A client keeps running out of {{ $labels.counter }}. The log names it."

      - alert: VidimusWebhookGivenUp
        expr: sum(increase(vidimus_webhook_attempts_total{result="given_up"}[1h])) > 0
        labels: {severity: ticket}
        annotations:
          summary: "A receiver has refused a webhook for a day. The log names its client."
