"""Find medical mentions and illness reports in batches of texts."""

from collections.abc import Sequence

import numpy as np

from weekcast.text.medical import crf, illness
from weekcast.text.medical.lexicon import Lexicon
from weekcast.text.medical.mentions import Analysis, analyse
from weekcast.text.reading import Finding, Mention

_CHUNK_CHARS = 600_000
"""A larger batch is worked in parts, which bounds memory and keeps the arrays in the processor's cache."""


class Tagger:
    """What it finds in a text does not depend on the rest of the batch.

    >>> finding = Tagger().tag(["Nice day", "I keep throwing up, but no fever"], ["en", "en"])[1]
    >>> [(mention.concept, mention.negated) for mention in finding.mentions], finding.ill
    ([('vomiting', False), ('fever', True)], ('vomiting',))
    """

    def __init__(self, lexicon: Lexicon | None = None) -> None:
        self.lexicon = lexicon or Lexicon()

    def tag(self, texts: Sequence[str], langs: Sequence[str]) -> dict[int, Finding]:
        """The findings of the posts that have any, by index."""
        return self._tag(texts, langs, reports=True)

    def tag_news(self, texts: Sequence[str], langs: Sequence[str]) -> dict[int, Finding]:
        """As `tag`, with mentions only: an article does not report that its author is ill."""
        return self._tag(texts, langs, reports=False)

    def _tag(self, texts: Sequence[str], langs: Sequence[str], reports: bool) -> dict[int, Finding]:
        chunks = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum() // _CHUNK_CHARS
        cuts = (np.flatnonzero(np.diff(chunks)) + 1).tolist()
        findings: dict[int, Finding] = {}
        for start, stop in zip([0, *cuts], [*cuts, len(texts)], strict=True):
            analysis = analyse(self.lexicon, crf.trained_weights(), texts[start:stop], langs[start:stop])
            if analysis:
                findings |= _findings(analysis, start, reports)
        return findings


def _findings(analysis: Analysis, offset: int, reports: bool) -> dict[int, Finding]:
    mentions, concepts = analysis.mentions, analysis.lexicon.concepts
    ill = illness.reported(analysis) if reports else np.zeros_like(analysis.negated)
    origins, positions = analysis.words.origins[mentions.texts], analysis.positions[mentions.texts] + offset
    starts, ends = mentions.starts - origins, mentions.ends - origins
    columns = (positions, mentions.concepts, starts, ends, analysis.negated, ill)
    order = np.argsort(positions, kind="stable")
    findings: dict[int, Finding] = {}
    for position, concept, start, end, negated, is_ill in zip(*(c[order].tolist() for c in columns), strict=True):
        name, kind = concepts[concept]
        finding = findings.get(position)
        if finding is None:
            finding = findings[position] = Finding([])
        finding.mentions.append(Mention(name, kind, start, end, negated))
        if is_ill and name not in finding.ill:
            finding.illness_report, finding.ill = True, tuple(sorted((*finding.ill, name)))
    return findings
