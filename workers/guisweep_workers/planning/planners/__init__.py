"""Each planner is a tool for planning apps."""
