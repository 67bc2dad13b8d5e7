# ByteDance's Fastbot, for Android. Install it first.
_target_: guisweep_workers.tools.outside.OutsideTool
folder: ${oc.env:FASTBOT_HOME,""}
setup: >
  adb push monkeyq.jar framework.jar fastbot-thirdpart.jar /sdcard/ && adb push libs/* /data/local/tmp/
command: >
  adb shell CLASSPATH=/sdcard/monkeyq.jar:/sdcard/framework.jar:/sdcard/fastbot-thirdpart.jar
  exec app_process /system/bin com.android.commands.monkey.Monkey
  -p {package} -s {seed} --agent reuseq --running-minutes {minutes} --throttle 200
needs: {files: [monkeyq.jar, framework.jar, fastbot-thirdpart.jar, libs], newest_api: 34}
get: Get github.com/bytedance/Fastbot_Android, and set FASTBOT_HOME to its folder.
clean:
  processes: [com.android.commands.monkey]
  commands: ["rm -f /sdcard/fastbot_{package}.fbm"]  # the model that it would carry to the next trial
