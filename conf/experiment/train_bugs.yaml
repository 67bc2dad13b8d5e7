# The bug benchmark's settings, on apps that tools may be tuned on. 10.5 hours of one core, plus replays.
defaults: [bugs]
app: [datasette_0_55, roundup_2_4_0, oscar_3_2_2, wagtail_5_2, tiddlywiki_5_2_2, nodered_2_2_2]
tool: [scout, ats, ppo, fuzzer, random, crawler, wapiti]
trials: 3
