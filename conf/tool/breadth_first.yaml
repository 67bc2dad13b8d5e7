# Crawls level by level from the start page, in random order within each level.
_target_: guisweep_workers.tools.breadth_first.BreadthFirstCrawler
