"""One palette for every picture: Okabe and Ito's, which colour-blind readers can tell apart."""

from functools import cache

INK, MUTED, LINE, FAINT, PAPER = "#1F2933", "#56616E", "#C3CAD3", "#E4E8EC", "#FFFFFF"
ACCENT = "#0072B2"
# A page shows each of these through its style sheet's variable of that name, and so can be dark.
THEMED = {"ink": INK, "muted": MUTED, "line": LINE, "faint": FAINT, "paper": PAPER}
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#C9BD1F", "#555555")
_MIDTONES = 125, 150


def mix(colour: str, other: str, share: float) -> str:
    """`colour`, moved a `share` of the way to `other`."""
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex().upper()


def tint(colour: str, strength: float) -> str:
    return mix(PAPER, colour, strength)


@cache
def class_colour(index: int) -> str:
    """Past eight classes, the colours come again darker, and then lighter."""
    turn, position = divmod(index, len(_COLOURS))
    return mix(_COLOURS[position], *[(PAPER, 0.0), ("#000000", 0.45), (PAPER, 0.5)][turn % 3])


def scale_colour(position: float) -> str:
    """From blue for the lowest value, at 0, through grey to orange for the highest, at 1."""
    position = min(max(position, 0.0), 1.0)
    return mix("#A9B1BA", _COLOURS[position > 0.5], abs(2 * position - 1))


def grey(position: float) -> str:
    """From light, at 0, to black."""
    return mix("#BEBEBE", "#000000", position)


def in_grey(colour: str) -> str:
    return "#" + 3 * f"{round(_lightness(colour)):02X}"


def midtone(colour: str) -> str:
    """Lighter or darker, so that a line of it stands out on a light page and on a dark one."""
    own, (low, high) = _lightness(colour), _MIDTONES
    if own < low:
        return mix(colour, PAPER, (low - own) / (255 - own))
    return mix(colour, "#000000", max(0, 1 - high / own))


def _lightness(colour: str) -> float:
    """As it looks, from 0 to 255."""
    red, green, blue = bytes.fromhex(colour[1:])
    return 0.299 * red + 0.587 * green + 0.114 * blue
