# The findings on the reference agent that the nightly search accepts. docs/catalogue.md#seen-with-no-spec has each.
accepted:
  - spec: found-probes-are-heeded-8633fa
    check: probes-are-heeded
    reason: "A removed static pod's probes stop while it still runs (kubernetes/kubernetes#114994)"
