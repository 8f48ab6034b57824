"""What turns any learner into a forecaster: the week-by-week replay, revisions, intervals and the weeks ahead."""
