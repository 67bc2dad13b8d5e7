# Anything already running, given by --url. Trials share its data, and explorers press Delete.
url: ???
coverage: [javascript]
