# Scout as a whole, and with each of its parts switched off. 22 minutes on two cores.
tool: scout
app: [roundup, oscar, wagtail, dokuwiki, svgedit, nodered, shop]
seed: 10  # neither the benchmark's nor one of tuning
budget: {seconds: 40}
screenshots: 0
shrink: {seconds: 0}
grids:
  - {label: whole}
  - {label: no sharing, tool.sharing: false}
  - {label: no addresses, tool.addresses: false}
  - {label: no learning, tool.learning: false}
  - {label: no forms, tool.forms: false}
  - {label: no sequences, tool.sequences: false}
  - {label: no urgency, tool.urgency: 0}
