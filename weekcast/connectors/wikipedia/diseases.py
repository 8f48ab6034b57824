"""From a disease, as a health team names it, to its pages in one Wikipedia."""

from weekcast.connectors.net.http import HttpClient, HttpError
from weekcast.connectors.wikipedia.related import RelatedPages, related_pages
from weekcast.connectors.wikipedia.titles import Method
from weekcast.schemas.errors import WeekcastError

_ENGLISH_TITLES = {
    "ari": "Respiratory tract infection",
    "cold": "Common cold",
    "covid": "COVID-19",
    "covid-19": "COVID-19",
    "dengue": "Dengue fever",
    "flu": "Influenza",
    "hfmd": "Hand, foot, and mouth disease",
    "ili": "Influenza",
    "lyme": "Lyme disease",
    "rsv": "Respiratory syncytial virus",
    "sari": "Pneumonia",
    "tb": "Tuberculosis",
    "tbe": "Tick-borne encephalitis",
    "wnv": "West Nile fever",
    "zika": "Zika fever",
}
"""Short names whose own page may be about something else, or a list of meanings."""
_METHOD = Method(max_length=3)
_REQUESTS = 120


async def disease_pages(http: HttpClient, language: str, disease: str, top: int, url: str) -> RelatedPages:
    """`disease` is an English title or short name or, failing that, a title in this edition."""
    english = _ENGLISH_TITLES.get(disease.strip().casefold(), disease)
    try:
        return await seed_pages(http, language, english, top, url, english=True)
    except HttpError:
        raise
    except WeekcastError:
        return await seed_pages(http, language, disease, top, url)


async def seed_pages(
    http: HttpClient, language: str, seed: str, top: int, url: str, english: bool = False
) -> RelatedPages:
    return await related_pages(
        http, language, seed, english=english, method=_METHOD, top=top, requests=_REQUESTS, url=url
    )
