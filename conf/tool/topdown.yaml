# A planner: a model splits the goal until each part can be done.
_target_: guisweep_workers.planning.planners.topdown.TopDown
judge: model  # or simulator
max_depth: 6
max_calls: 100
