# SayCanPay's tables and ablations at the paper's settings. It needs a GPU and a strong llm.
tool: saycanpay_paper
app: [hanoi, bowls, babyai, virtualhome]
trials: 1
budget: {steps: 100}
grids:
  - label: scores and searches
    app.split: [test, larger]
    tool.score: [say, saycan, saycanpay]
    tool.search: [token, action, beam]
  - label: beam width
    tool.width: 2
  - label: perfect Say
    tool.perfect_say: true
  - label: uniform Say
    llm: none
