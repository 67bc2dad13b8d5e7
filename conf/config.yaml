# The defaults of `guisweep run`. docs/reference/configuration.md describes each key.
name: null  # dated
tool: random
app: null
trials: 5  # seeds 0 to 4
seed: null  # names the seeds instead; `random` draws one
baseline: null  # `random` if it is swept, else the first tool
noise: 0
clickability: listeners
classifier: null  # a file from `guisweep train`, for clickability=classifier; null: the shipped one
llm: local  # the model for planners, and for clickability=llm
browser: chromium
screenshots: 500  # of a trial's first states; they are taken on the clock
budget:  # whichever is set and ends first; 60 s if neither is
  steps: null
  seconds: null
shrink:
  seconds: null  # after the budget, for replaying and shrinking faults; null: as the budget
cluster:
  address: null  # a private Ray on this machine
  workers: null  # sized to the machine
  cpus: 1  # of each actor on a running cluster
  memory_gb: 1.5  # likewise
  resource: null  # a Ray resource that each actor takes one of; `browser` if a node offers it
  devices: null  # the Android devices that may be wiped, by serial; else ANDROID_SERIAL
  avd: null  # or the virtual device that each actor boots; else this machine's first
  retries: 2  # of a trial whose attempt fails
  grace_seconds: 60  # how long a trial may overrun before it is stopped
  patience_seconds: 900  # how long to wait for a store that is away, or for a node
  autoscale: false  # ask the cluster's autoscaler for nodes, and give idle ones back
  pack_files: null  # store faults/ and states/ as ZIP files; null: for over 100 trials on a server
tracking:
  uri: null  # MLFLOW_TRACKING_URI, else mlflow.db in the home folder
search:  # for `guisweep tune`
  candidates: 30
  batch: 5  # the candidates that run side by side
  check_trials: 10  # of the winner and of the defaults, on fresh seeds
  metric: null  # the gain beyond the start page
  direction: null  # maximize or minimize; null: what is better for the metric
  seed: 0  # of Optuna's sampler
  out: null  # the name of the tool file to write; null: TOOL_tuned
