"""The files of the nightly job: the known faults, and the JUnit report."""
