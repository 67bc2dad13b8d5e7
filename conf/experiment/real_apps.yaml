# Every tool once on each of the five real apps, as a check that they all work together.
tool: [random, crawler, qlearning, ats, ppo, fuzzer]
app: [roundup, oscar, ihatemoney, todomvc, svgedit]
seed: 0
budget:
  seconds: 60
