# PPO on the paper's page with and without the clickable bit, in minutes.
defaults: [ppo_bit_paper]
tool.n_steps: 96
tool.learning_rate: 0.003
tool.normalize_advantage: false
budget: {steps: 2400}
