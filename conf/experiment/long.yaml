# The benchmark with ten trials of an hour, for a cluster. 250 hours of one core.
defaults: [standard]
trials: 10
budget: {seconds: 3600}
