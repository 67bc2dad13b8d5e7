# Takes whatever promises the most news for each second, wherever it was seen.
_target_: guisweep_workers.tools.scout.tool.Scout
coverage: false  # new code is a reward too
seeds: []
sharing: true
addresses: true
learning: true
forms: true
sequences: true
# These defaults stay comments, so that a sweep of the first release runs again under its name.
# temperature: 0.15
# travel: 0.7
# urgency: 1.5
# episode_steps: 500
# priors: null  # a file in place of the shipped weights
# model: null  # the tool/model.json of an earlier trial
# agents: 1  # each takes an actor, and has its own copy of the app
# samples: false
