# PPO that sees which widgets are clickable (Sakai et al.), with one pre-trained network for any app.
_target_: guisweep_workers.tools.ppo.Ppo
pretrained: true
policy: null  # the tool/policy.npz of an earlier trial
learn: true
addresses: true
forms: true
# requests: true  # it also opens links and sends forms by bare requests
coverage: false  # new code is a reward too
restart: false  # each episode restarts the app
dropout: 0.0  # the share of episodes that hide what each action is
episode_steps: 256
bit: true
masked: false
capacity: 96  # choices in one observation
# Passed to Stable-Baselines3
n_steps: 64
batch_size: 64
n_epochs: 4
learning_rate: 0.0003
normalize_advantage: true
discount: 0.5
gae_lambda: 0.7
clip_range: 0.2
ent_coef: 0.0
vf_coef: 0.5
max_grad_norm: 0.5
target_kl: null
