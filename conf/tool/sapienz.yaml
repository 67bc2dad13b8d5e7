# Sapienz's public prototype, for Android 4.4 emulators. Those are too old for our driver, so it is refused.
_target_: guisweep_workers.tools.outside.OutsideTool
folder: ${oc.env:SAPIENZ_HOME,""}
setup: cp {apk} {dir}/app.apk  # It writes its results beside the APK.
command: python2 main.py {dir}/app.apk
needs: {programs: [python2], files: [main.py], apk: true, newest_api: 19}
get: Set up github.com/Rhapsod/sapienz, and set SAPIENZ_HOME to its folder.
clean:
  processes: [motifcore]
