# Our tools on the simulated Android app, with and without noise, in minutes.
tool: [random, crawler, qlearning, droidbotx, ats, ppo, fuzzer]
app: android_sim
noise: [0, 0.2]
budget: {steps: 400}
shrink: {seconds: 0}
