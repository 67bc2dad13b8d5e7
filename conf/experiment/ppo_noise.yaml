# PPO on the paper's page with noise on the clickable bit, in minutes.
defaults: [ppo_noise_paper]
tool.n_steps: 96
tool.learning_rate: 0.003
tool.normalize_advantage: false
budget: {steps: 2400}
