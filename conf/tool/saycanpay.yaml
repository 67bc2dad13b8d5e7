# A planner: a model says, and learned scores judge what can be done and what pays.
_target_: guisweep_workers.planning.planners.saycanpay.SayCanPay
score: saycanpay  # or say, saycan
search: beam  # or action, token
width: 3
candidates: 6
max_steps: 20
perfect_say: false
encoder: sentence-transformers/all-MiniLM-L6-v2
fine_tune: false
plans: 2500
