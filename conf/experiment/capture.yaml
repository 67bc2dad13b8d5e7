# Captures the training apps, for pre-training and tuning. Half an hour on two cores.
defaults: [train]
tool: capture
baseline: null
seed: [100, 101, 102]
budget: {seconds: 100}
