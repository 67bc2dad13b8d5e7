# Tries every untried action, and finds its way back through the state graph.
_target_: guisweep_workers.tools.crawler.Crawler
seeds: []
