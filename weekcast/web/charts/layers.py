"""What a chart is made of. A value that is None, NaN or infinite is missing: it leaves a gap, and is never zero."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from weekcast.web.words import ENGLISH, Language
from weekcast.web.words.names import capitalised

Values = Collection[float | None]
"""A list or an array."""

# Okabe and Ito's colour-blind-safe palette, without its yellow. The dashes tell lines apart in grey print.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK = PALETTE = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222",
)  # fmt: skip
SOLID, DASHED, DOTTED, _DASH_DOT = DASHES = ("none", "7 5", "1 5", "10 5 1 5")
_SHADES = {"medium": (ORANGE, 0.08), "high": (ORANGE, 0.22), "very high": (VERMILION, 0.22)}


@dataclass(frozen=True)
class Line:
    """A series. Without a `colour` it takes the next colour and dash pattern."""

    label: str
    x: Collection[float]
    y: Values
    colour: str | None = None
    dash: str | None = None
    width: float = 2


@dataclass(frozen=True)
class Points:
    """Dots, each with its value or its entry in `notes` as a tooltip. With `labelled`, notes stand beside them."""

    label: str
    x: Collection[float]
    y: Values
    colour: str = BLACK
    notes: Sequence[str] | None = None
    labelled: bool = False


@dataclass(frozen=True)
class Band:
    """An uncertainty interval. Bands are translucent, so nested ones darken towards the middle."""

    label: str
    x: Collection[float]
    low: Values
    high: Values
    colour: str = BLUE
    opacity: float = 0.18


@dataclass(frozen=True)
class Threshold:
    """A horizontal line, which the vertical axis stretches to show."""

    label: str
    y: float
    colour: str = BLACK
    dash: str = DASHED


@dataclass(frozen=True)
class Level:
    """A shaded horizontal range, open at the top without `high`. It is shown only as far as the axis reaches."""

    label: str
    low: float
    high: float | None = None
    colour: str = ORANGE
    opacity: float = 0.15


Layer = Line | Points | Band | Threshold | Level


def level_layers(starts: dict[str, float], language: Language = ENGLISH) -> list[Layer]:
    """The epidemic threshold and the levels above it, from `Thresholds.starts`."""
    ends = dict(zip(starts, [*list(starts.values())[1:], None], strict=False))
    threshold = starts.get("epidemic") or starts.get("low")
    return [
        *([Threshold(language.say("kind.epidemic_threshold"), threshold, VERMILION)] if threshold else []),
        *(
            Level(capitalised(language.say(f"level.{name}")), starts[name], ends[name], *_SHADES[name])
            for name in _SHADES
            if name in starts
        ),
    ]
