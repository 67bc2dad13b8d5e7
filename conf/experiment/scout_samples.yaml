# The tries that scout's priors are fitted to. 20 minutes on two cores.
defaults: [train]
tool: scout
baseline: null
seed: [100, 101, 102]
grids:
  - {label: samples, tool.samples: true, tool.temperature: 1, tool.requests: false}
