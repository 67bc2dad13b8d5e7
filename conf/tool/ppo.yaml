# PPO that sees which widgets are clickable (Sakai et al.).
_target_: guisweep_workers.tools.ppo.Ppo
n_steps: 128
batch_size: 64
n_epochs: 10
learning_rate: 0.0003
normalize_advantage: true
discount: 0.99
episode_steps: 64
rewards: [0.1, 0.2, 1.0]
capacity: 512
dictionary: actions
bit: true
masked: false
policy: null
