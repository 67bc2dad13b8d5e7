"""A stand-in for an Android device, which real adb and uiautomator2 take for one.

It holds one simulated app. It runs no Android code, and nothing on the host.
"""
