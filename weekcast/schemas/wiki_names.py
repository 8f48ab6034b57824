"""The one spelling of a Wikimedia project and of a page's title."""

from unicodedata import normalize


def project_name(written: str) -> str:
    """
    >>> project_name("DE.wikipedia.org")
    'de.wikipedia'
    """
    return written.lower().removesuffix(".org")


def edition_code(written: str) -> str:
    """A Wikipedia's language, from that or from its project.

    >>> edition_code("de"), edition_code("de.wikipedia.org")
    ('de', 'de')
    """
    return project_name(written).removesuffix(".wikipedia")


def page_name(title: str) -> str:
    """
    >>> page_name("Lyme disease")
    'Lyme_disease'
    """
    return normalize("NFC", title).replace(" ", "_")
