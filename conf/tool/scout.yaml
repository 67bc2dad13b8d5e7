# Takes whatever promises the most news for each second, wherever it was seen.
_target_: guisweep_workers.tools.scout.tool.Scout
coverage: false  # new code is a reward too
seeds: []
sharing: true
addresses: true
learning: true
forms: true
sequences: true
# Its other keys are in docs/methods/scout.md. One more here would change the keys of stored trials.
