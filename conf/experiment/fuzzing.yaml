# The fuzzer against the crawler that is credited with its seeds, in a quarter of an hour.
defaults: [fuzzing_paper]
budget: {seconds: 120}
