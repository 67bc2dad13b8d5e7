"""Drives an Android app through adb and uiautomator2."""
