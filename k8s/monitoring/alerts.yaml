# Prometheus rules. With the Prometheus Operator, this file is the spec of a PrometheusRule.
groups:
  - name: roundtrip
    rules:
      - alert: RoundtripAbsent
        expr: absent(roundtrip_redis_refusing)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica is being scraped.
      - alert: RoundtripRedisUnfit
        expr: max(roundtrip_redis_refusing) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: New turns are refused, because Redis is away, nearly full or set to evict. The log says which.
      - alert: RoundtripTurnsFailing
        expr: |
          sum by (agent) (rate(roundtrip_turns_total{outcome="failed"}[10m]))
            / sum by (agent) (rate(roundtrip_turns_total[10m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of the turns of {{ $labels.agent }} fail. The log has each one's code.
      - alert: RoundtripToolOutcomeUnknown
        expr: sum by (agent) (increase(roundtrip_tool_unknown_outcomes_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A tool call of {{ $labels.agent }} may or may not have taken effect.
      - alert: RoundtripToolFailing
        expr: |
          sum by (agent, tool) (rate(roundtrip_tool_call_seconds_count{outcome=~"error|not_run|unknown"}[10m]))
            / sum by (agent, tool) (rate(roundtrip_tool_call_seconds_count[10m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 25% of the calls of {{ $labels.agent }} to {{ $labels.tool }} fail.
      - alert: RoundtripTakeovers
        expr: sum(increase(roundtrip_takeovers_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A replica died, stalled or lost Redis while it ran turns. A rollout does not cause this.
      - alert: RoundtripTurnsQueued
        expr: sum by (agent) (roundtrip_turns_queued) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Turns of {{ $labels.agent }} keep waiting for room. Raise its concurrency, or add replicas.
