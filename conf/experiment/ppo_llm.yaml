# PPO with a tiny language model in place of listeners, in both browsers, in minutes.
defaults: [ppo_llm_paper]
llm: smollm
tool.n_steps: 96
tool.learning_rate: 0.003
tool.normalize_advantage: false
budget: {steps: 2400}
