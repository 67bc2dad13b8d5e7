# DroidbotX's policy: our Q-learning with the upper confidence bound, and not its own program.
defaults: [qlearning]
policy: ucb
