# Mutates your own tests, and the paths that found something new (Nakagawa et al.).
_target_: guisweep_workers.tools.fuzzer.Fuzzer
seeds: []
score: both
value_share: 0.3
splice_share: 0.3
generated_steps: 20
max_length: 100
power: 6.0
jump: true
forms: true
# requests: true  # it also opens links and sends forms by bare requests
# mutate_requests: true  # and sends requests that no page offers
shown_share: 0.5
