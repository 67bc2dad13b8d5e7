# The defaults of `guisweep run`. docs/configuration.md describes each key.
name: null  # dated
tool: random
app: null
trials: 5  # seeds 0 to 4
seed: null  # names the seeds instead; `random` draws one
baseline: null  # `random` if it is swept, else the first tool
noise: 0
clickability: listeners
browser: chromium
budget:  # whichever is set and ends first; 60 s if neither is
  steps: null
  seconds: null
shrink:
  seconds: null  # after the budget, for replaying and shrinking faults; null: as the budget
cluster:
  address: null  # a private Ray on this machine
  workers: null  # sized to the machine
  grace_seconds: 60  # how long a trial may overrun before it is stopped
tracking:
  uri: null  # MLFLOW_TRACKING_URI, else mlflow.db in the home folder
