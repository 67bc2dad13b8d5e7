# Five short trials in a browser, to see that a cluster works.
app: tabs
trials: 5
budget:
  seconds: 10
cluster:
  address: auto
