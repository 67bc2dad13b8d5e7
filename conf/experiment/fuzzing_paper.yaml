# The fuzzer against the crawler that is credited with its seeds, for 3 hours a trial.
tool: [fuzzer_paper, crawler]
tool.seeds: "{bundled}/oscar/seeds"
baseline: crawler
app: oscar_guest
budget: {seconds: 10800}
shrink: {seconds: 0}
