# Planning: Ravens' Tower of Hanoi with 3 or 4 disks, as symbols.
_target_: guisweep_workers.planning.domains.hanoi.Hanoi
split: test  # or larger
