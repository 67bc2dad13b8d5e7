"""The nightly job: the known faults, whether it passes, and its JUnit report."""
