# Every web tool, ours and theirs, on three real apps and the shop. Two hours on two cores.
app: [roundup, oscar, svgedit, shop]
trials: 5
budget: {seconds: 60}
baseline: scout
screenshots: 0  # An outside tool is not held up by them either.
shrink: {seconds: 0}
grids:
  - label: scout
    tool: scout
    tool.coverage: [false, true]
  - label: ours
    tool: [random, crawler, qlearning, ats, ppo, fuzzer]
  - label: outside
    tool: [bombadil, gremlins, crawljax]
