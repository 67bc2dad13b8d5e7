# Scout as a whole, and with each of its parts switched off.
tool: scout
app: [roundup, oscar, svgedit, shop]
seed: [10, 11, 12]  # neither those of the benchmark nor those of tuning
budget: {seconds: 60}
screenshots: 0
shrink: {seconds: 0}
grids:
  - {label: whole}
  - {label: no sharing, tool.sharing: false}
  - {label: no addresses, tool.addresses: false}
  - {label: no learning, tool.learning: false}
  - {label: no forms, tool.forms: false}
  - {label: no sequences, tool.sequences: false}
