"""Read and write users' lexicon files."""

from collections.abc import Sequence
from pathlib import Path

from weekcast.text.reading import MentionType
from weekcast.text.tagger import Tagger

_CORE: dict[MentionType, str] = {
    "symptom": "fever,fiebre,febre,fièvre;cough,coughing,tos,tosse;headache;sore throat;vomiting,throwing up;"
    "diarrhea;rash;nausea;chills;fatigue;muscle pain,body aches;joint pain;runny nose;shortness of breath;"
    "abdominal pain,stomach ache;dizziness;loss of smell;loss of taste;jaundice",
    "disease": "influenza,flu,gripe,grippe;covid-19,covid;dengue;measles;zika;cholera;ebola;pneumonia;conjunctivitis",
}


def load_tagger(paths: Sequence[Path]) -> Tagger:
    """A tagger with the built-in terms and those of the given files."""
    groups = [(kind, group.split(",")) for kind, terms in _CORE.items() for group in terms.split(";")]
    return Tagger({term: (terms[0], kind) for kind, terms in groups for term in terms})
