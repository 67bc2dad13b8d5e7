"""What the learning tools share: actions by what they are, and what came of each."""
