# The fuzzer as its paper has it: every mutant runs from the start page (Nakagawa et al.).
_target_: guisweep_workers.tools.fuzzer.Fuzzer
seeds: []
score: screens
value_share: 0.3
splice_share: 0.3
generated_steps: 20
max_length: 100
