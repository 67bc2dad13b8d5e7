# The learners with a noisy clickable bit, and with none. About 25 minutes on two cores.
app: [roundup, dokuwiki, svgedit]
tool: [random, ats, ppo, fuzzer]
tool.requests: false  # A bare request finds a link whatever its bit says.
seed: [10, 11]  # used by neither the benchmark nor tuning
budget: {steps: 100}
baseline: random
screenshots: 0
shrink: {seconds: 0}
grids:
  - {label: noise, noise: [0, 0.2, 0.4]}
  - {label: no bit, clickability: none}
