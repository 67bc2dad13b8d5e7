# Q-learning that explores ε-greedily or by an upper confidence bound.
_target_: guisweep_workers.tools.qlearning.QLearning
policy: epsilon  # or ucb
epsilon: 0.1
confidence: 1.0
initial_value: 1.0
learning_rate: 0.8
discount: 0.5
episode_steps: 100
crash_pays: always  # or once
