# Scout and its nearest rivals, on two apps that it was not tuned on. 25 minutes on two cores.
app: [wagtail, tiddlywiki]
tool: [scout, crawler, random, bombadil]
trials: 5
budget: {seconds: 60}
baseline: scout
screenshots: 0
shrink: {seconds: 0}
