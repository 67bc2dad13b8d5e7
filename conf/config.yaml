# The defaults of `guisweep run`. docs/reference/configuration.md describes each key.
name: null  # null: sweep-DATE-TIME
tool: random
app: null
trials: 5  # the number of random seeds, here 0 to 4
seed: null  # the random seeds themselves, in place of `trials`; `random` picks one
baseline: null  # the tool to compare with; null: `random` if it is swept, else the first tool
noise: 0  # the probability that a tool is told the wrong clickability for a widget
clickability: listeners
classifier: null  # a file from `guisweep train`, for clickability=classifier; null: the shipped one
llm: local  # the model for planners, and for clickability=llm
browser: chromium
screenshots: 500  # the most states of a trial that get a screenshot
budget:  # a trial ends at the first limit that it reaches; 60 s if neither is set
  steps: null
  seconds: null
shrink:
  seconds: null  # after the budget, for replaying faults; null: budget.seconds, at least 30
  minimize: true  # false: only confirm each fault, and record no flows
cluster:
  address: null  # null: a private Ray on this machine
  workers: null  # the number of actors; null: depends on the cores and the memory
  cpus: 1  # reserved by each actor on a running cluster
  memory_gb: 1.5  # likewise
  resource: null  # a Ray resource that each actor reserves; null: `browser` if a node offers it
  devices: null  # the serials of Android devices that may be wiped; null: ANDROID_SERIAL
  avd: null  # or the virtual device that each actor boots; null: this machine's first
  retries: 2  # how many times a failed trial is retried
  grace_seconds: 60  # how long a trial may overrun before it is stopped
  patience_seconds: 900  # how long to wait for an unreachable store, a node or a device
  autoscale: false  # request nodes from the cluster's autoscaler, and release idle ones
  pack_files: null  # store faults/ and states/ as ZIP files; null: for over 100 trials on a server
tracking:
  uri: null  # null: MLFLOW_TRACKING_URI, else mlflow.db in GUISWEEP_HOME or ./.guisweep
search:  # for `guisweep tune`
  candidates: 30  # how many settings to try
  batch: 5  # how many candidates run at a time
  check_trials: 10  # final trials of the winner and of the defaults, on new random seeds
  metric: null  # null: the coverage gained beyond loading the start page
  direction: null  # maximize or minimize; null: what is better for the metric
  seed: 0  # the random seed of Optuna's sampler
  out: null  # the name of the tool file to write; null: TOOL_tuned
