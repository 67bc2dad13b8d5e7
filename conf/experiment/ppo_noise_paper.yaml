# PPO on the paper's page with noise on the bit, at the paper's settings. Hours.
tool: ppo_paper
app: tabs
app.coverage: [[]]
noise: [0, 0.1, 0.2]
budget: {steps: 150000}
