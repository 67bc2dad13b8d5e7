# DroidBot's greedy depth-first search, for Android. Install it first.
_target_: guisweep_workers.tools.outside.OutsideTool
command: droidbot -d {serial} -a {apk} -o {dir} -timeout {seconds} -policy dfs_greedy -grant_perm -keep_app
needs: {programs: [droidbot], apk: true}
get: Install github.com/honeynet/droidbot with pip, beside 'androguard<4' and 'setuptools<81', which still has pkg_resources.
clean:
  commands: [pm uninstall io.github.ylimit.droidbotapp]
