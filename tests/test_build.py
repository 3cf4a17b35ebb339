"""The build hook's choices. `.ci/run` makes real builds, with gcc and with Zig."""

import platform
import re
import sys
import sysconfig
import tomllib

import pytest

import hatch_build
from tests.support import ROOT, need

KERNELS = {
    path.relative_to(hatch_build.PACKAGE).as_posix(): path.read_text(encoding="utf-8")
    for path in hatch_build.PACKAGE.rglob("*.pyx")
}


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("CC", "CFLAGS", "ARCHFLAGS", "MACOSX_DEPLOYMENT_TARGET", "WHYTREE_PREBUILT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def headers():
    try:
        hatch_build.python_headers()
    except hatch_build.BuildError:
        need(False, "Python's headers")


def requirements():
    return hatch_build.EngineHook(str(ROOT), {}, None, None, "", "wheel").dependencies()


def test_zig_is_not_fetched_beside_a_compiler_that_works(headers):
    need(hatch_build.system_compiler(), "a C compiler")
    assert requirements() == []


@pytest.mark.parametrize("compiler", ["no-such-compiler", "false", "gcc -nostdinc"])
def test_zig_stands_in_for_one_that_does_not(compiler, headers, monkeypatch):
    monkeypatch.setenv("CC", compiler)
    assert requirements() == [hatch_build.ZIG]


@pytest.mark.parametrize(
    ("release", "advice"),
    [
        ({"ID": "ubuntu", "ID_LIKE": "debian"}, "apt install python3.{}-dev"),
        ({"ID": "rocky", "ID_LIKE": "rhel centos fedora"}, "dnf install python3.{}-devel"),
        ({"ID": "other"}, "python3-dev or python3-devel"),
    ],
)
def test_missing_headers_are_named_by_their_package(release, advice, monkeypatch, tmp_path):
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path))
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release)
    with pytest.raises(hatch_build.BuildError, match=advice.format(sys.version_info.minor)):
        requirements()


@pytest.mark.parametrize(
    ("version", "flags", "tag"),
    [
        ("10.9", "-arch x86_64", "macosx_10_9_x86_64"),
        ("10.9", "-arch arm64", "macosx_11_0_arm64"),
        ("14", "-arch arm64 -arch x86_64", "macosx_14_0_universal2"),
    ],
)
def test_a_mac_wheel_is_tagged_for_what_was_asked(version, flags, tag, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", version)
    monkeypatch.setenv("ARCHFLAGS", flags)
    assert hatch_build.platform_tag() == tag


def test_an_unknown_profile_is_refused(monkeypatch):
    monkeypatch.setenv("WHYTREE_BUILD", "fast")
    with pytest.raises(hatch_build.BuildError, match="release, quick, checked"):
        hatch_build.chosen_profile()


def test_the_wheels_are_built_with_the_tools_of_an_install():
    script = (ROOT / "scripts" / "build_wheels.py").read_text(encoding="utf-8")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    tools = [tool for tool in project["build-system"]["requires"] if ";" not in tool]
    assert [tool for tool in [*tools, hatch_build.ZIG] if f'"{tool}"' not in script] == []


def test_every_kernel_is_in_the_engine():
    included = re.findall(r'^include "(.*)"', KERNELS["_engine.pyx"], re.MULTILINE)
    assert sorted([*included, "_engine.pyx"]) == sorted(KERNELS)


@pytest.mark.parametrize("pattern", [r"^\s*(from|import) (whytree|\.)", r"boundscheck"])
def test_no_kernel_imports_a_higher_layer_or_escapes_the_bounds_checks(pattern):
    assert [name for name, text in KERNELS.items() if re.search(pattern, text, re.MULTILINE)] == []
