"""Counting, week closing, nowcasting and alerting, free of I/O and of the clock."""
