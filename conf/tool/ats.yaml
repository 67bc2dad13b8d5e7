# Q-learning that explores by Thompson sampling (Zhao et al., 2025), and shares what it learns between states.
_target_: guisweep_workers.tools.ats.Ats
combine: average  # or product
q_weight: 0.5
greedy_chance: mean  # or sample
update: q  # or m
learning_rate: 0.8
discount: 0.5
episode_steps: 1000
crash_pays: once  # or always
otherwise: sampled  # or random
prior_tries: 4.0
novelty: widgets  # or states
addresses: true
forms: true
# requests: true  # it also opens links and sends forms by bare requests
model: null  # the tool/model.json of an earlier trial
