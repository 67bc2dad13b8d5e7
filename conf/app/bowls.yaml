# Planning: Ravens' blocks in bowls, as symbols.
_target_: guisweep_workers.planning.domains.bowls.Bowls
split: test  # or larger
