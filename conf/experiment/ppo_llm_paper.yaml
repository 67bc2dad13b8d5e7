# PPO with a language model in place of listeners, in both browsers, at the paper's settings. Hours.
tool: ppo_paper
app: tabs
app.coverage: [[]]
budget: {steps: 150000}
grids:
  - label: listeners
  - label: model
    clickability: llm
    browser: [chromium, firefox]
