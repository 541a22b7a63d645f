# The findings on the reference agent that the nightly search accepts. Each needs its line in docs/findings.yaml.
accepted: []
