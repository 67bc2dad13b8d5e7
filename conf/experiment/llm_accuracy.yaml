# How often tags, the classifier and a tiny model agree with the listeners, in minutes.
defaults: [llm_accuracy_paper]
app: [tabs, shop]
llm: smollm
budget: {steps: 10}
