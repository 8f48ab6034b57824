"""Where the priority diseases are always present. The lists are model-labelled."""

_EVERYWHERE = ("covid-19", "mpox")
_LISTS = {
    "avian influenza": "BD CN EG ID IN KH US VN",
    "cholera": (
        "AF AO BD BI BJ CD CF CG CM DJ DO ET GH GN GW HT IN IQ KE KM LR ML MM MW MZ NE NG NP PH PK RW SD SL SO SS SY "
        "TD TG TZ UG YE ZM ZW"
    ),
    "crimean-congo hemorrhagic fever": "AF BG ES GE IN IQ IR KZ MR NA OM PK RU SN TJ TR UG UZ XK ZA",
    "lassa fever": "BJ GN LR NG SL",
    "mers": "AE SA",
    "plague": "CD MG",
    "polio": "AF AO BJ CD CF CM ET GN KE MG ML MZ NE NG PK SD SO SS TD YE",
    "rift valley fever": "KE MR SN SO TZ UG",
    "west nile fever": "AL AT BG CA DE ES FR GR HR HU IL IN IT MK RO RS RU TN TR UA US",
    "yellow fever": "BF BO BR CD CF CG CI CM CO GH GN NE NG PE SS TD UG VE",
    "zika": "BO BR CO GT HN IN MX NI PE PR SG SV TH VE VN",
}
_COUNTRIES = {disease: frozenset(countries.split()) for disease, countries in _LISTS.items()}


def is_endemic(disease: str, country: str, in_animals: bool) -> bool:
    """Whether it is reported from there in most years. Avian influenza is in birds everywhere."""
    everywhere = disease in _EVERYWHERE or (disease == "avian influenza" and in_animals)
    return everywhere or country in _COUNTRIES.get(disease, ())
