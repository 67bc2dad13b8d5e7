# PPO on the paper's page with and without the clickable bit, at the paper's settings. Hours.
tool: ppo_paper
tool.bit: [true, false]
app: tabs
app.coverage: [[]]
budget: {steps: 150000}
