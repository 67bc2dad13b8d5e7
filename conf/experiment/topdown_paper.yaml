# Top-down against chain of thought on 30 hard problems. Give llm=..., and PlanBench as app.folder.
tool: [cot, topdown]
app: blocksworld
app.rules: macro
app.hard: true
trials: 1
budget: {steps: 30}
