"""Find medical mentions and illness reports in batches of texts."""

import re
from collections.abc import Mapping, Sequence

from weekcast.text.reading import Finding, Mention, MentionType

_NEGATION = re.compile(r"\b(no|not|without|sin|sem|don't have)( a| any)? $", re.I)
_REPORT = re.compile(r"\b(i|my|tengo|estoy|tô|estou|j'ai|ich|ho|ik)\b", re.I)


class Tagger:
    def __init__(self, lexicon: Mapping[str, tuple[str, MentionType]]) -> None:
        self._lexicon = lexicon
        self._terms = re.compile(rf"\b({'|'.join(sorted(lexicon, key=len, reverse=True))})\b", re.I)

    def tag(self, texts: Sequence[str], langs: Sequence[str]) -> dict[int, Finding]:
        findings = self.tag_news(texts, langs)
        for index, finding in findings.items():
            if _REPORT.search(texts[index]):
                finding.ill = tuple(sorted({m.concept for m in finding.mentions if not m.negated}))
                finding.illness_report = bool(finding.ill)
        return findings

    def tag_news(self, texts: Sequence[str], langs: Sequence[str]) -> dict[int, Finding]:
        findings = {}
        for index, text in enumerate(texts):
            mentions = [
                Mention(*self._lexicon[m[0].lower()], *m.span(), bool(_NEGATION.search(text[: m.start()][-20:])))
                for m in self._terms.finditer(text)
                if m[0].lower() in self._lexicon
            ]
            if mentions:
                findings[index] = Finding(mentions)
        return findings
