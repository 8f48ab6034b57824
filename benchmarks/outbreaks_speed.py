"""Farrington Flexible beside R's `surveillance` on the same simulated series, in CPU time.

Usage: python -m benchmarks.outbreaks_speed  (needs Rscript and that package)
"""

import subprocess
import tempfile
import time

import numpy as np

from benchmarks.outbreaks import JUDGED, METHODS, WEEKS, alarms, simulate
from weekcast.schemas.weeks import Calendar

FIRST_WEEK = 2000
R = f"""
suppressMessages(library(surveillance))
days <- as.numeric(as.Date("{Calendar.ISO.first_day(FIRST_WEEK)}")) + 7 * (0:{WEEKS - 1})
series <- sts(as.matrix(read.table(commandArgs(TRUE))), epoch = days, epochAsDate = TRUE)
options <- list(range = {WEEKS - JUDGED + 1}:{WEEKS}, b = 3, alpha = 0.01, pastWeeksNotIncluded = 26)
cat(system.time(found <- farringtonFlexible(series, options))[["user.self"]], as.integer(alarms(found) %in% 1))
"""

counts, _ = simulate(replicates=1, seed=0)
with tempfile.NamedTemporaryFile() as file:
    np.savetxt(file.name, counts)
    r_seconds, *theirs = map(float, subprocess.check_output(["Rscript", "-e", R, file.name]).split())
started = time.process_time()
ours = alarms(METHODS["Farrington Flexible"], counts, JUDGED, FIRST_WEEK)
seconds = time.process_time() - started
print(f"R {r_seconds:.2f} s, weekcast {seconds:.2f} s: {r_seconds / seconds:.0f} times as fast")
print(f"{(ours.T.ravel() == np.array(theirs)).sum():,} of {ours.size:,} weeks have the same verdict")
