# A first look at a tool, on four training apps. 11 minutes on two cores.
defaults: [standard]
app: [roundup, dokuwiki, svgedit, nodered]
tool: [scout, crawler, random]
trials: 4
budget: {seconds: 20}
