# How often each source agrees with the listeners, on walks through the real apps.
tool: random
app: [roundup, oscar, ihatemoney, todomvc, svgedit]
clickability: [tags, classifier, llm]
budget: {steps: 200}
shrink: {seconds: 0}
