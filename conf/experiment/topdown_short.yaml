# Top-down against chain of thought with a tiny model, on two cores.
defaults: [topdown_paper]
llm: smollm
tool.max_tokens: 80
tool.max_calls: 10
grids:
  - label: test
  - label: larger problems
    app.split: larger
    budget: {steps: 10}
  - label: the simulator judges
    tool: topdown
    tool.judge: simulator
    budget: {steps: 10}
