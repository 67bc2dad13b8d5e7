# Picks uniformly among the actions on offer. The baseline.
_target_: guisweep_workers.tools.random.RandomTool
