# Stoat, for Android emulators: half the budget builds its model, and half samples from it.
_target_: guisweep_workers.tools.outside.OutsideTool
folder: ${oc.env:STOAT_HOME,""}
command: >
  cd bin && ruby run_stoat_testing.rb --app_dir {dir} --apk_path {apk} --avd_port {console_port}
  --stoat_port {port} --model_time {half}s --mcmc_time {half}s
needs: {programs: [ruby], files: [bin/run_stoat_testing.rb], apk: true}
get: Set up github.com/tingsu/Stoat, and set STOAT_HOME to the folder that holds its bin.
clean:
  processes: [uiautomator]
