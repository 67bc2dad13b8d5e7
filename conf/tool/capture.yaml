# Tries as many different actions as it can, and keeps every screen for app=captured.
_target_: guisweep_workers.tools.capture.Capturer
