# PPO in its paper's environment and at its settings: episodes of 3 clicks, for app=tabs.
defaults: [ppo]
dictionary: elements
capacity: 8
episode_steps: 3
n_steps: 4048
batch_size: 48
