# Planning: fetching a thing from behind doors, in minigrid. It needs the extra `planning`.
_target_: guisweep_workers.planning.domains.babyai.BabyAI
split: test  # or larger
