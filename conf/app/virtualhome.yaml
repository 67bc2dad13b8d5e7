# Planning: chores in VirtualHome's graph simulator, which is fetched on first use.
_target_: guisweep_workers.planning.domains.virtualhome.VirtualHome
split: test  # or larger
