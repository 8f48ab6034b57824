"""A simulated deployment that the tests of views, exports and reports share."""

from functools import cache

from tests.events import post, view
from weekcast.schemas.events import Official, Pageview
from weekcast.studies.simulation import TARGET, simulate

MARKUP = "=<img src=x onerror=alert(1)>\"'&"
"""As a region, a page title and a post. In a spreadsheet it would be a formula."""
SETTINGS = f'[[targets]]\nname = "{TARGET}"\nunit = "cases per 1,000"\n'
WEEKS = 180
"""The last is 2025-W03, and is not over."""


@cache
def season():
    """Each week's events. The region `MARKUP` has figures in the last weeks, and so has a page of that name views."""
    weeks = list(simulate(weeks=WEEKS, posts_per_week=12, regions=("GB",)))
    for events in weeks[-8:]:
        figure = next(event for event in events if isinstance(event, Official))
        day = next(event.time for event in events if isinstance(event, Pageview))
        events += [
            Official(TARGET, MARKUP, figure.week, figure.value, figure.issued),
            view(day, 10**6, "day", page=MARKUP, project="en.wikipedia"),
            post(f"markup-{day}", f"I have a fever {MARKUP}", day, region=MARKUP),
        ]
    weeks[-1] += [b"{broken", {"type": MARKUP}]
    return weeks
