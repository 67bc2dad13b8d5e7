# Runs the Android driver against the Settings app of a real emulator.
name: android

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  emulator:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      IMAGE: system-images;android-30;default;x86_64
    steps:
      - uses: actions/checkout@v4
      - name: Make a virtual device
        run: |
          sudo chmod 666 /dev/kvm
          sudo apt-get update
          sudo apt-get install -y libpulse0
          mkdir "$RUNNER_TEMP/avd"
          export ANDROID_AVD_HOME="$RUNNER_TEMP/avd"
          echo "ANDROID_AVD_HOME=$ANDROID_AVD_HOME" >>"$GITHUB_ENV"
          tools="$ANDROID_HOME/cmdline-tools/latest/bin"
          yes | "$tools/sdkmanager" emulator platform-tools "$IMAGE" >/dev/null
          echo no | "$tools/avdmanager" create avd --name guisweep --package "$IMAGE"
      - name: Set up
        run: make setup
      - name: Boot it and explore
        run: >
          .venv/bin/pytest tests/workers/drivers/android/test_real_device.py
          --avd guisweep --package com.android.settings
