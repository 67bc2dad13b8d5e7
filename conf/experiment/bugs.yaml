# The bug benchmark: five trials of five minutes on each test app. 30 hours of one core, plus replays.
app: split:test
tool:
  - scout
  - ats
  - ppo
  - fuzzer
  - ats_paper
  - ppo_paper
  - fuzzer_paper
  - random
  - crawler
  - webexplor
  - wapiti
  - bombadil
trials: 5
budget: {seconds: 300}
baseline: random
screenshots: 0
# A trial only confirms each fault. `guisweep triage --confirm` takes those that need longer.
shrink: {minimize: false, seconds: 60}
