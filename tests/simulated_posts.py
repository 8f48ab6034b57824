"""Simulated posts with everyday illness, into which outbreaks and syndromes can be planted."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from weekcast.schemas.events import Post, Tick
from weekcast.schemas.times import WEEK_SECONDS
from weekcast.schemas.weeks import Calendar

FIRST_WEEK = Calendar.ISO.parse("2022-W01")
LANGUAGES = ("en", "es", "pt", "fr", "de")
_WORDS = {
    "fever": "a fever|fiebre|febre|de la fièvre|Fieber",
    "cough": "a cough|tos|tosse|de la toux|Husten",
    "headache": "a headache|dolor de cabeza|dor de cabeça|mal à la tête|Kopfschmerzen",
    "sore throat": "a sore throat|dolor de garganta|dor de garganta|mal à la gorge|Halsschmerzen",
    "runny nose": "a runny nose|mocos|coriza|le nez qui coule|eine laufende Nase",
    "sneezing": "sneezing|estornudos|espirros|des éternuements|Niesen",
    "itching": "itchy eyes|picazón|coceira|des démangeaisons|Juckreiz",
    "vomiting": "vomiting|vómitos|vômito|des vomissements|Erbrechen",
    "diarrhea": "diarrhea|diarrea|diarreia|la diarrhée|Durchfall",
    "rash": "a rash|sarpullido|manchas vermelhas|une éruption cutanée|Hautausschlag",
    "joint pain": "joint pain|dolor articular|dor nas articulações|des douleurs articulaires|Gelenkschmerzen",
    "jaundice": "jaundice|ictericia|icterícia|la jaunisse|Gelbsucht",
    "dizziness": "dizziness|mareos|tontura|des vertiges|Schwindel",
    "stiff neck": "a stiff neck|rigidez de cuello|pescoço duro|la nuque raide|einen steifen Nacken",
}
_REPORTS = (
    "I have {} since last night|I woke up with {}, ugh|Stuck in bed, I have {}|I've got {} and I feel awful",
    "Tengo {} desde anoche|Hoy amanecí con {}|Estoy en cama con {}, qué horror",
    "Estou com {} desde ontem|Acordei com {} hoje|Tô de cama com {}, que horror",
    "J'ai {} depuis hier soir|Je suis au lit, j'ai {}",
    "Ich habe seit gestern {}|Ich liege im Bett und habe {}",
)
_AND = (" and ", " y ", " e ", " et ", " und ")
_NEWS = "Health officials warn of a new virus that causes {}, the report says https://example.org/story"
_CHATTER = "The train is late again and it is starting to rain"
_EVERYDAY = {  # Authors per post, the week of the year when it peaks, and the symptoms.
    "cold": (0.012, 2, ("cough", "sore throat", "runny nose", "sneezing", "fever", "headache")),
    "allergy": (0.005, 20, ("sneezing", "itching", "runny nose")),
    "stomach bug": (0.004, 8, ("vomiting", "diarrhea", "fever")),
    "aches": (0.006, None, ("headache",)),
}
_CHANCE = 0.002
"""Authors per post with any one or two symptoms at all."""


@dataclass
class World:
    """`seasons` is how strongly everyday illness follows the year, and `growth` how the volume grows in a year."""

    posts: int = 2_000
    regions: tuple[str, ...] = ("US-TX", "US-CA", "GB")
    language: str = "en"
    seasons: float = 0.0
    growth: float = 1.0
    seed: int = 0

    def __post_init__(self):
        self._random, self._ids = np.random.default_rng(self.seed), count()

    def week(self, number):
        """An ordinary week, and the tick at its end."""
        random = self._random
        volume = self.posts * self.growth ** (number / 52) * random.lognormal(0, 0.1)
        posts = self.say(number, [_CHATTER] * int(volume))
        for rate, peak, symptoms in _EVERYDAY.values():
            season = 0 if peak is None else self.seasons * np.cos(2 * np.pi * (number - peak) / 52.18)
            authors = random.poisson(volume * rate * np.exp(season) * random.lognormal(0, 0.1))
            posts += self.reports(number, authors, symptoms, (1, 3))
        posts += self.reports(number, random.poisson(volume * _CHANCE), tuple(_WORDS), (1, 2))
        return [*posts, Tick(Calendar.ISO.end(FIRST_WEEK + number))]

    def weeks(self, numbers):
        return [event for number in numbers for event in self.week(number)]

    def reports(self, number, authors, symptoms, each=None, region=None):
        """Authors who report all of the symptoms, or between `each[0]` and `each[1]` of them."""
        random, language, texts = self._random, LANGUAGES.index(self.language), []
        for _ in range(authors):
            own = random.permutation(symptoms)[: each and random.integers(each[0], each[1] + 1)]
            named = _AND[language].join(_WORDS[symptom].split("|")[language] for symptom in own)
            texts.append(str(random.choice(_REPORTS[language].split("|"))).format(named))
        return self.say(number, texts, region)

    def news(self, number, authors, symptoms):
        """Authors who pass on a story."""
        return self.say(number, [_NEWS.format(" and ".join(symptoms))] * authors)

    def say(self, number, texts, region=None):
        """A post by a new author for each text. A number makes it no copy of another."""
        start = Calendar.ISO.start(FIRST_WEEK + number)
        times = (start + self._random.random(len(texts)) * WEEK_SECONDS).tolist()
        regions = self._random.choice([region] if region else self.regions, len(texts)).tolist()
        return [
            Post(f"{self.seed}-{i}", time, f"{text} ({i})", f"author-{i}", region=place, lang=self.language)
            for text, time, place, i in zip(texts, times, regions, self._ids, strict=False)
        ]


def label(number):
    return Calendar.ISO.label(FIRST_WEEK + number)
