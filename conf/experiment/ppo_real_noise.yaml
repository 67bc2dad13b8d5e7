# The noise sweep on a real app, with the bit as an observation and as a mask.
tool: ppo
tool.masked: [false, true]
app: todomvc
noise: [0, 0.1, 0.2]
budget: {steps: 400}
shrink: {seconds: 0}
