# Apps played back from what tool=capture saved, in memory and on their own clock.
_target_: guisweep_workers.simulated.captured.app.CapturedApp
folder: captures
only: null  # one app's name
without: null  # one to leave out, or a list
measures: {nodered: javascript}  # by app, where it is not the server's coverage that counts
