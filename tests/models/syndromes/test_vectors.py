from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.models.syndromes.patterns import KnownIllness
from weekcast.models.syndromes.vectors import SYMPTOMS, author_vector, cluster, linkage
from weekcast.schemas.settings.syndromes import SyndromeSettings
from weekcast.schemas.syndromes import ANY_SYMPTOM, CO_OCCURRENCE

ALPHA, BETA = 1.802, 1.524
NAMES = ["cough", "bleeding", "diarrhea"]
vectors = st.dictionaries(st.sampled_from([*NAMES, ANY_SYMPTOM]), st.floats(0.01, 10), min_size=1)


def dense(vector):
    named = [vector.get(name, 0) for name in NAMES] + [0] * (SYMPTOMS - len(NAMES))
    return np.array(named) + vector.get(ANY_SYMPTOM, 0) / SYMPTOMS


def test_table_11_of_the_paper():
    summed = {ANY_SYMPTOM: ALPHA, "cough": 1 / 7, "bleeding": 1 / 7, CO_OCCURRENCE: 1}
    vague = ALPHA * BETA / SYMPTOMS
    expected = np.array([vague + BETA / 7, vague + BETA / 7, vague]) / (27 * ALPHA * BETA)
    assert dense(author_vector(summed, 27, SyndromeSettings()))[:3] == pytest.approx(expected)


def test_table_12_of_the_paper():
    def vector(*weights):
        return dict(zip(NAMES, weights, strict=True))

    known = KnownIllness({"influenza": cluster([vector(0.35, 0.01, 0.14), vector(0.37, 0, 0.19)])}, 0.8)
    assert not known.unexplained(vector(0.40, 0.03, 0.18), tuple(NAMES))
    assert ("cough", "bleeding") in known.unexplained(vector(0.33, 0.54, 0.01), tuple(NAMES))


def test_a_vector_close_to_a_built_in_profile_is_explained_except_for_a_rare_symptom():
    def unexplained(*symptoms):
        return KnownIllness({}, 0.8).unexplained(dict.fromkeys(symptoms, 1), symptoms)

    assert unexplained("cough", "diarrhea")
    assert not unexplained("cough", "diarrhea", "fever", "sore throat", "chills", "headache", "fatigue")
    assert ("headache", "stiff neck") in unexplained("headache", "nausea", "light sensitivity", "stiff neck")


@given(vectors, st.lists(vectors, min_size=1, max_size=4))
def test_linkage_is_the_mean_cosine_with_the_members(vector, members):
    one = dense(vector)
    cosines = [one @ other / np.linalg.norm(one) / np.linalg.norm(other) for other in map(dense, members)]
    assert linkage(vector, cluster(members)) == pytest.approx(fmean(cosines))
