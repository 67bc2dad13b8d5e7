# PPO with a language model in place of listeners, in both browsers, at the paper's settings. Hours.
tool: ppo_paper
app: tabs
clickability: [listeners, llm]
browser: [chromium, firefox]
budget: {steps: 150000}
