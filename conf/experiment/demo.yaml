# Four tools on a shop with planted faults and on a real issue tracker, in a few minutes.
name: demo
tool: [random, ats, ppo, fuzzer]
app: [shop, roundup]
trials: 2
budget:
  seconds: 10
shrink:
  seconds: 3
