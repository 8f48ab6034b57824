"""Options, progress bars and checks that several commands share."""
