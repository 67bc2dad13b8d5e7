# Android's own Monkey, which every device has. With system keys it aborts on a device that has none.
_target_: guisweep_workers.tools.outside.OutsideTool
command: >
  adb shell monkey -p {package} -s {seed} --throttle 200 --pct-syskeys 0
  --ignore-crashes --ignore-timeouts --ignore-security-exceptions 100000000
clean:
  processes: [com.android.commands.monkey]
