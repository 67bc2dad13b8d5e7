# Top-down against chain of thought with a tiny model, on two cores.
defaults: [topdown_paper]
llm: smollm
tool.max_tokens: 100
tool.max_calls: 20
tool.judge: [model, simulator]
grids:
  - label: test
  - label: larger problems
    app.split: larger
    budget: {steps: 10}
