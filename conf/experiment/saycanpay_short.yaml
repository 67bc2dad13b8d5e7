# SayCanPay's scores and searches on two cores: with a uniform Say, and with a tiny model.
tool: saycanpay
seed: 0
grids:
  - label: uniform Say
    app: [hanoi, babyai, bowls, blocksworld, virtualhome]
    llm: none
    tool.score: [say, saycan, saycanpay]
    tool.search: [action, beam]
  - label: larger problems
    app: [hanoi, babyai, bowls, blocksworld, virtualhome]
    app.split: larger
    llm: none
  - label: Say alone
    app: [hanoi, babyai]
    llm: smollm
    tool.score: say
    tool.search: token
    tool.max_steps: 10
  - label: the model's Say
    app: [hanoi, babyai]
    llm: smollm
    tool.max_steps: 10
    budget: {steps: 10}
