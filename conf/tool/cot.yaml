# A planner: a model thinks step by step, then writes the whole plan.
_target_: guisweep_workers.planning.planners.cot.ChainOfThought
