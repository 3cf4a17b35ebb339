"""Running the Graphviz that pygraphviz ships."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

import pygraphviz

from whytree._pictures.dot import FONTS
from whytree._pictures.fonts import warn_of_missing_font
from whytree._pictures.tidy import place

_MOST_PIXELS, _LONGEST_SIDE, _USUAL_DPI = 60e6, 30_000, 144
_lock = threading.Lock()  # Graphviz keeps global state


def render(dot: str, form: str) -> bytes:
    """Lay out a tree and draw it as svg, png, pdf or json."""
    with _graphviz():
        graph = pygraphviz.AGraph(string=dot)
        place(graph)
        graph.graph_attr["rankdir"] = "TB"  # the positions are final, and must not be turned
        if form == "png":  # as sharp as the size allows
            size = graph.draw(format="plain", prog="nop2").split(maxsplit=4)[2:4]
            width, height = (float(inches) + 0.5 for inches in size)
            limits = (_MOST_PIXELS / width / height) ** 0.5, _LONGEST_SIDE / max(width, height)
            graph.graph_attr["dpi"] = f"{min(_USUAL_DPI, *limits):.1f}"
        return graph.draw(format=form, prog="nop2")


def check_fonts(dot: str) -> None:
    """Warn if the renderer would draw boxes. It strokes those, whereas it fills real glyphs."""
    letters = "".join(
        sorted({letter for letter in dot if letter.isalpha() and not letter.isascii()})
    )
    if letters:
        probe = f'graph {{ a [shape=plain, fontname="{FONTS}", label=<{escape(letters[:2000])}>] }}'
        with _graphviz():
            drawn = pygraphviz.AGraph(string=probe).draw(format="svg:cairo", prog="dot")
        if b"stroke-width" in drawn:
            warn_of_missing_font()


@contextmanager
def _graphviz() -> Iterator[None]:
    """One caller at a time, and no complaints from the wheel's fontconfig about newer settings."""
    with _lock, tempfile.TemporaryFile() as caught:
        if sys.stderr is None:  # as under pythonw, where nobody would hear them
            yield
            return
        sys.stderr.flush()
        usual = os.dup(2)
        os.dup2(caught.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(usual, 2)
            os.close(usual)
            caught.seek(0)
            os.write(
                2, b"".join(line for line in caught if not line.startswith(b"Fontconfig warn"))
            )
