"""The commands as Python functions, which take and give DataFrames. Users reach them as `weekcast.nowcast` and so on.

Like `cli`, this holds no logic of its own: it turns arguments into the requests of `operations`, and rows into frames.
"""
