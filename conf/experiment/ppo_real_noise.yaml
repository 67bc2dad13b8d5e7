# The paper's noise sweep on a real app, with the bit as an observation and as a mask.
tool: ppo_paper
tool.dictionary: actions
tool.capacity: 512
tool.episode_steps: 64
tool.n_steps: 128
tool.batch_size: 64
tool.masked: [false, true]
app: todomvc
noise: [0, 0.1, 0.2]
budget: {steps: 400}
shrink: {seconds: 0}
