# Five tools on a shop with planted faults and on a real issue tracker, in five minutes on two cores.
name: demo
tool: [random, scout, ats, ppo, fuzzer]
app: [shop, roundup]
trials: 5
budget:
  seconds: 6
shrink:
  seconds: 2
