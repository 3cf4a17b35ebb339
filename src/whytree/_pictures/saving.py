"""From a matplotlib figure to the bytes of a picture's file. In SVG, text stays text."""

import io
import re
import threading
import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from PIL import Image

from whytree._files.atomic import check_writable, replacing
from whytree._pictures.fonts import FONTS
from whytree._wording.findings import WhytreeError

_MOST_PIXELS, _LONGEST_SIDE, _USUAL_DPI = 60e6, 30_000, 144
_SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "whytree",
    "pdf.fonttype": 3,  # as type 42 cannot hold the outlines of most Chinese fonts
    "savefig.bbox": None,
    "text.hinting": "no_hinting",  # which keeps text as wide as it was measured
}
_UNDATED: dict[str, dict[str, Any]] = {  # so that the same picture is the same file
    "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    "pdf": {"CreationDate": None},
    "eps": {},
    "png": {},
    "tiff": {},
}

_lock = threading.Lock()  # matplotlib's settings are global


def picture_format(path: Path) -> str:
    check_writable(path)
    form = path.suffix.lower()[1:]
    if (form := "tiff" if form == "tif" else form) not in _UNDATED:
        raise WhytreeError(
            "bad_output_format",
            "Cannot draw {path}. Its name must end in .svg, .png, .pdf, .tif or .eps.",
            path=path,
        )
    return form


def rendered(figure: Figure, form: str, dpi: float | None = None) -> bytes:
    width, height = figure.get_size_inches()
    finest = min((_MOST_PIXELS / width / height) ** 0.5, _LONGEST_SIDE / max(width, height))
    if dpi and dpi > finest and form in ("png", "tiff"):
        raise WhytreeError(
            "picture_too_large",
            "At this size, the limit is {limit:,.0f} dpi. Give a smaller width, or write a PDF.",
            limit=finest // 1,
        )
    options: dict[str, Any] = {"format": form, "dpi": dpi or min(_USUAL_DPI, finest)}
    content = io.BytesIO()
    with _lock, warnings.catch_warnings(), matplotlib.rc_context(_SETTINGS):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # which `fonts` has said better
        if form == "tiff":
            return _as_tiff(figure, options["dpi"])
        figure.savefig(content, metadata=_UNDATED[form], **options)
    if form != "svg":
        return content.getvalue()
    # Matplotlib names this machine's fonts, which the reader's may lack.
    fonts = f"; font-family: {FONTS}; white-space: pre".encode()
    return re.sub(rb'(<text [^>]*?style="[^"]*)', rb"\1" + fonts, content.getvalue())


def _as_tiff(figure: Figure, dpi: float) -> bytes:
    """As journals ask for it: with no transparency, and compressed without loss."""
    drawn, content = io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="tiff", dpi=dpi)
    Image.open(drawn).convert("RGB").save(content, "TIFF", compression="tiff_lzw", dpi=(dpi, dpi))
    return content.getvalue()


def inline_svg(figure: Figure) -> str:
    text = rendered(figure, "svg").decode()
    return text[text.index("<svg") :]


def save_figure(figure: Figure, path: Path, dpi: float | None = None) -> None:
    content = rendered(figure, picture_format(path), dpi)
    with replacing(path) as stream:
        stream.write(content)
