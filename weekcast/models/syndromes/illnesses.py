"""Model-labelled profiles of everyday illness. Rarer diseases are left out on purpose: they should be noticed."""

from typing import NamedTuple


class Illness(NamedTuple):
    names: frozenset[str]
    """The concepts that people call it by."""
    typical: frozenset[str]
    possible: frozenset[str]
    """The typical symptoms, and others that would surprise no one."""


def _illness(names: str, typical: str, also: str) -> Illness:
    named, usual, other = (frozenset(filter(None, listed.split(", "))) for listed in (names, typical, also))
    return Illness(
        named, usual, usual | other | {"fatigue", "headache", "insomnia", "weakness", "drowsiness", "stress"}
    )


ILLNESSES = {
    "influenza": _illness(
        "influenza, flu-like illness, respiratory infection",
        "fever, cough, sore throat, muscle pain, headache, chills, fatigue",
        "runny nose, nasal congestion, sneezing, sweating, phlegm, loss of appetite, nausea, dizziness, back pain, "
        "limb pain",
    ),
    "common cold": _illness(
        "common cold, respiratory infection, sinusitis, pharyngitis, tonsillitis, laryngitis",
        "runny nose, nasal congestion, sneezing, sore throat, cough",
        "fever, phlegm, hoarseness, earache, swollen glands, difficulty swallowing, chills",
    ),
    "covid-19": _illness(
        "covid-19",
        "fever, cough, fatigue, loss of smell, loss of taste, shortness of breath",
        "sore throat, muscle pain, chills, runny nose, nasal congestion",
    ),
    "chest infection": _illness(
        "bronchitis, bronchiolitis, pneumonia, rsv",
        "cough, phlegm, wheezing, shortness of breath",
        "fever, chest pain, chills",
    ),
    "allergy": _illness(
        "allergy, asthma",
        "sneezing, runny nose, itching, red eyes, nasal congestion",
        "cough, wheezing, sore throat",
    ),
    "gastroenteritis": _illness(
        "gastroenteritis, norovirus, food poisoning, rotavirus",
        "vomiting, diarrhea, nausea, abdominal pain",
        "fever, cramps, chills, dehydration, loss of appetite, bloating, dizziness",
    ),
    "migraine": _illness("migraine", "headache, nausea, light sensitivity", "vomiting, dizziness, blurred vision"),
    "hangover": _illness("hangover", "hangover, headache, nausea", "vomiting, dizziness, dehydration, dry mouth"),
    "period pain": _illness("", "cramps, abdominal pain, back pain", "bloating, nausea, mood swings"),
    "strain": _illness("", "back pain, neck pain, muscle pain", "limb pain, stiffness, cramps"),
}


def same_illness(one: str, other: str) -> bool:
    """Whether two concepts are names or typical symptoms of one illness.

    >>> same_illness("influenza", "cough"), same_illness("cough", "diarrhea")
    (True, False)
    """
    return any({one, other} <= illness.names | illness.typical for illness in ILLNESSES.values())
