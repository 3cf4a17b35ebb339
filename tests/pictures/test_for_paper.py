import numpy as np
import pytest
from PIL import Image

import whytree
from tests.support import EXAMPLES, example


@pytest.fixture(scope="module")
def model():
    return whytree.DecisionTreeClassifier(max_depth=2).fit(*example("weather"))


@pytest.mark.parametrize("name", ["tree.tif", "tree.TIFF", "tree.png"])
def test_the_width_and_the_resolution_are_as_asked(model, name, tmp_path):
    whytree.draw(model, tmp_path / name, width_mm=127, dpi=300)
    with Image.open(tmp_path / name) as image:
        assert image.width == pytest.approx(1500, abs=1)
        assert float(image.info["dpi"][0]) == pytest.approx(300, abs=0.1)
        assert image.format == "PNG" or (image.mode, image.info["compression"]) == (
            "RGB",
            "tiff_lzw",
        )


def test_an_eps_has_its_width_and_needs_no_transparency(model, tmp_path, caplog):
    whytree.draw(model, tmp_path / "tree.eps", width_mm=127)
    assert b"%%HiResBoundingBox: 0.000000 0.000000 360.0" in (tmp_path / "tree.eps").read_bytes()
    assert not caplog.records


def test_black_and_white_has_no_colour_and_tells_the_classes_apart(cli, tmp_path):
    cli("fit", EXAMPLES / "weather.csv", "--picture", "tree.png", "--black-and-white")
    with Image.open(tmp_path / "tree.png") as image:
        pixels = np.array(image.convert("RGB"))
    assert not np.ptp(pixels, axis=2).any()
    assert all(np.sum(pixels[..., 0] == shade) > 2000 for shade in (0, 0xBE))


def test_text_that_would_be_too_small_and_a_size_that_cannot_be_are_named(model, tmp_path):
    with pytest.warns(whytree.Finding, match="too small to print"):
        whytree.draw(model, tmp_path / "tree.pdf", width_mm=20)
    for options, message in [
        ({"dpi": 0}, "dpi must"),
        ({"dpi": 4000, "width_mm": 900}, "limit is"),
    ]:
        with pytest.raises(whytree.WhytreeError, match=message):
            whytree.draw(model, tmp_path / "tree.tif", **options)
