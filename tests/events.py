"""Short ways to write events."""


def post(id, text="Lovely weather for a walk", time="2024-01-03T12:00:00Z", **more):
    return {"type": "post", "id": str(id), "time": time, "text": text, "author": f"a{id}"} | more


def view(time, views=1, period=None, page="Febbre", project="it.wikipedia", **more):
    return {"type": "pageview", "time": time, "project": project, "page": page, "views": views, "period": period} | more


def signal(week, value, name="flu", **more):
    return {"type": "signal", "week": week, "source": "trends", "name": name, "value": value} | more


def official(week, value, issued=None, region="IT"):
    return {"type": "official", "target": "ili", "region": region, "week": week, "value": value, "issued": issued}


def tick(time, **more):
    return {"type": "tick", "time": time} | more
