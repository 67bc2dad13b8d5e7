# Takes the action with the highest expected gain per second, wherever it was seen.
_target_: guisweep_workers.tools.scout.tool.Scout
coverage: false  # new code is a reward too
seeds: []
addresses: true
learning: true
forms: true
sequences: true
# These defaults are comments because a key that is spelled out changes every stored trial's key.
# requests: true  # it also opens links and sends forms by bare requests
# mutate_requests: true  # and sends requests that no page offers
# temperature: 0.15
# travel: 0.7
# episode_steps: 500
# priors: null  # a file in place of the shipped weights
# model: null  # the tool/model.json of an earlier trial
# agents: 1  # each takes an actor, and has its own copy of the app
# samples: false
