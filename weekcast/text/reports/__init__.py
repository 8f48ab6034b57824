"""What the wording of an illness report shows: whether it copies another, whom it is about, and its plain words."""
