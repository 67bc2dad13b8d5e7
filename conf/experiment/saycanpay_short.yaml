# SayCanPay's scores and searches on two cores: with a uniform Say, and with a tiny model.
tool: saycanpay
llm: none
seed: 0
grids:
  - label: uniform Say
    app: [hanoi, babyai, bowls, blocksworld]
    tool.score: [say, saycan, saycanpay]
  - label: greedy
    app: [hanoi, babyai, bowls, blocksworld]
    tool.search: action
  - label: larger problems
    app: [hanoi, babyai, bowls, blocksworld]
    app.split: larger
  - label: chores
    app: virtualhome
    app.split: [test, larger]
    tool.score: [say, saycanpay]
    tool.plans: 600  # Its expert is slow.
    budget: {steps: 25}
  - label: the model alone
    app: [hanoi, babyai]
    llm: smollm
    tool.score: say
    tool.search: token
    tool.max_steps: 10
    budget: {steps: 20}
  - label: the model's Say
    app: hanoi
    llm: smollm
    tool.search: action
    tool.max_steps: 8
    budget: {steps: 3}  # Each action takes seconds.
