"""Delphi Epidata's version 5 archive of ILINet, for `tests.servers.threaded.serve`."""

HEADER = "signal,report_time,geo_type,geo_value,age_group,fill_method,reference_time,value"


class Delphi:
    """Each row is (report time, geographic level, place, the week's Saturday, value)."""

    def __init__(self, rows):
        self.rows = list(rows)
        self.requests = []

    def __call__(self, path, query, headers):
        self.requests.append(query | {"token": headers.get("token")})
        assert path in ("/archive/", "/snapshot/") and query["source"] == "fluview_ilinet"
        signal, after = query["signal"], query.get("report_time_query", ">")[1:]
        lines = [
            f"{signal},{reported},{level},{place},all,source,{saturday},{value}"
            for reported, level, place, saturday, value in self.rows
            if level == query["geo_type"] and reported[:10] > after and (level, signal) != ("state", "wili")
        ]
        return 200, {"Content-Type": "text/csv"}, "\n".join([HEADER, *lines, ""]).encode()
