"""Compiles the engine, `whytree._engine`, whenever whytree is built or installed from source.

Cython translates the kernels into one C file. The system's compiler compiles it if there is one
that works, and otherwise Zig's, which the installer then fetches for this build alone.

    CC, CFLAGS, LDFLAGS   the one compiler to try before Zig's, and more flags for either
    WHYTREE_BUILD         a name in `PROFILES`; "release" unless it is set
    WHYTREE_PREBUILT      an engine to pack as it is, in a folder named for its platform's tag
"""

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = Path(__file__).parent / "src" / "whytree"
ZIG = "ziglang>=0.17,<0.18"  # its command line changes between minor versions
WINDOWS = sys.platform == "win32"
# A free-threaded Python has no stable ABI, so it gets a build for its own version alone.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")
ABI_MACRO = ("Py_LIMITED_API", "0x030B0000") if STABLE_ABI else ("Py_GIL_DISABLED", "1")
STABLE_TAG = "cp311-abi3"


class Profile(NamedTuple):
    flags: str
    checks_bounds: bool = False


PROFILES = {
    "release": Profile("-O3 -g0 -DNDEBUG"),
    "quick": Profile("-O0 -g0 -fno-sanitize=undefined", checks_bounds=True),
    "checked": Profile(
        "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all", checks_bounds=True
    ),
}


class BuildError(SystemExit):
    """Ends the build with a message, and no traceback to hide it."""

    def __init__(self, message: str) -> None:
        super().__init__(f"Cannot build whytree's engine. {message}")


def run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise BuildError(f"{shlex.join(map(str, command))}\n{done.stdout}{done.stderr}")


def translate(folder: Path, profile: Profile) -> Path:
    """Write the engine as one C file."""
    source = folder / "_engine.c"
    checks = f"--directive=boundscheck={profile.checks_bounds}"
    run(sys.executable, "-m", "cython", checks, PACKAGE / "_engine.pyx", "-o", source)
    return source


def python_headers() -> list[Path]:
    folders = [Path(sysconfig.get_path(name)) for name in ("include", "platinclude")]
    if not (folders[0] / "Python.h").exists():
        raise BuildError(f"Python's headers are not in {folders[0]}. {how_to_get_headers()}")
    return list(dict.fromkeys(folders))


def how_to_get_headers() -> str:
    major, minor = sys.version_info[:2]
    commands = {
        "debian": f"apt install python{major}.{minor}-dev",
        "rhel": f"dnf install python{major}.{minor}-devel",
        "fedora": f"dnf install python{major}.{minor}-devel",
        "suse": f"zypper install python{major}{minor}-devel",
        "alpine": "apk add python3-dev",
    }
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return "Use a full installation of Python, such as that of python.org."
    for family in [release["ID"], *release.get("ID_LIKE", "").split()]:
        if family in commands:
            return f"Install them with `{commands[family]}`, and try again."
    return "Install the package that has them, usually python3-dev or python3-devel."


class Compiler:
    """One that takes GCC's options."""

    def __init__(self, command: Sequence[str], system: str, includes: Sequence[Path]) -> None:
        self.command, self.system, self.includes = command, system, includes

    def build(self, source: Path, module: Path, profile: Profile) -> None:
        run(
            *self.command,
            *shlex.split(os.environ.get("CFLAGS", "")),
            *profile.flags.split(),
            # Fused or reordered arithmetic would change trees from one machine to the next, and
            # fast-math also assumes that there is no NaN, which is our missing value.
            "-fno-fast-math",
            "-ffp-contract=off",
            "-D{}={}".format(*ABI_MACRO),
            *(f"-I{folder}" for folder in self.includes),
            source,
            *self.link_flags(),
            *shlex.split(os.environ.get("LDFLAGS", "")),
            "-o",
            module,
        )

    def link_flags(self) -> list[str]:
        if self.system == "win32":
            library = "python3" if STABLE_ABI else "python{}{}t".format(*sys.version_info)
            return ["-shared", str(self.includes[0].parent / "libs" / f"{library}.lib")]
        if self.system == "darwin":
            return ["-shared", "-undefined", "dynamic_lookup"]
        return ["-shared", "-fPIC", "-lm"]


class MicrosoftCompiler:
    """Visual C++, which setuptools knows how to find and to set up."""

    def build(self, source: Path, module: Path, profile: Profile) -> None:
        from setuptools import Distribution, Extension, errors

        extension = Extension(
            "_engine",
            [str(source)],
            define_macros=[ABI_MACRO],
            extra_compile_args=["/fp:precise"],
            py_limited_api=STABLE_ABI,
        )
        command = Distribution({"ext_modules": [extension]}).get_command_obj("build_ext")
        command.build_lib = command.build_temp = str(source.parent / "msvc")
        command.ensure_finalized()
        try:
            command.run()
        except (errors.CCompilerError, errors.BaseError) as error:
            raise BuildError(str(error)) from None
        shutil.move(command.get_ext_fullpath("_engine"), module)


def zig(system: str, includes: Sequence[Path], *target: str) -> Compiler:
    # Left to itself, Zig uses every instruction of the processor on which it runs.
    command = [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline", *target]
    return Compiler(command, system, includes)


def system_compiler() -> Compiler | MicrosoftCompiler | None:
    """The first that can build an extension module. One may be there, yet lack libc's headers."""
    includes, chosen = python_headers(), os.environ.get("CC")
    names = [chosen] if chosen else ["cc", "gcc", "clang"]
    flags = []
    if sys.platform == "darwin":
        version, architectures = mac_target()
        flags = [f"-mmacosx-version-min={version}"]
        flags += [word for each in architectures for word in ("-arch", each)]
    commands = [[name] if shutil.which(name) else shlex.split(name) for name in names]
    candidates = [Compiler([*command, *flags], sys.platform, includes) for command in commands]
    if WINDOWS and chosen in (None, "", "cl"):
        candidates = [MicrosoftCompiler()]  # MinGW's gcc may link to another C library than Python
    return next(filter(works, candidates), None)


def works(compiler: Compiler | MicrosoftCompiler) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text(
            "#include <Python.h>\nPyMODINIT_FUNC PyInit__engine(void) { return PyDict_New(); }\n"
        )
        try:
            compiler.build(source, Path(folder, module_name()), PROFILES["release"])
        except (BuildError, OSError):
            return False
    return True


def fallback_compiler() -> Compiler:
    target = []
    if sys.platform == "darwin":
        version, architectures = mac_target()
        if len(architectures) > 1:
            raise BuildError("A universal build needs Apple's compiler: `xcode-select --install`.")
        target = ["-target", f"{architectures[0].replace('arm64', 'aarch64')}-macos.{version}"]
    elif WINDOWS:  # where an x86-64 Python may be running on ARM
        processor = {"win-amd64": "x86_64", "win-arm64": "aarch64", "win32": "x86"}
        target = ["-target", f"{processor[sysconfig.get_platform()]}-windows-gnu"]
    return zig(sys.platform, python_headers(), *target)


def mac_target() -> tuple[str, list[str]]:
    """The oldest macOS, and the processors, to build for. cibuildwheel sets both variables."""
    architectures = re.findall(r"-arch (\S+)", os.environ.get("ARCHFLAGS", ""))
    version = os.environ.get("MACOSX_DEPLOYMENT_TARGET") or "11.0"
    return version, architectures or [platform.machine()]


def module_name(system: str = sys.platform) -> str:
    if not STABLE_ABI:
        return f"_engine{sysconfig.get_config_var('EXT_SUFFIX')}"
    return "_engine.pyd" if system == "win32" else "_engine.abi3.so"


def platform_tag() -> str:
    if sys.platform == "darwin":
        version, architectures = mac_target()
        major, minor, *_ = map(int, f"{version}.0".split("."))
        processor = "universal2" if len(architectures) > 1 else architectures[0]
        if major > 10 or processor == "arm64":  # from macOS 11 on, a tag has no minor version
            major, minor = max(major, 11), 0
        return f"macosx_{major}_{minor}_{processor}"
    return re.sub(r"[-.]", "_", sysconfig.get_platform())


def chosen_profile() -> Profile:
    name = os.environ.get("WHYTREE_BUILD") or "release"
    if name not in PROFILES:
        raise BuildError(f"WHYTREE_BUILD is {name!r}, but must be one of {', '.join(PROFILES)}.")
    return PROFILES[name]


class EngineHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if os.environ.get("WHYTREE_PREBUILT") or system_compiler() else [ZIG]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        if prebuilt := os.environ.get("WHYTREE_PREBUILT"):
            module, tag = Path(prebuilt), Path(prebuilt).parent.name
        else:
            module, tag = Path(self.scratch.name, module_name()), platform_tag()
            profile, compiler = chosen_profile(), system_compiler() or fallback_compiler()
            compiler.build(translate(module.parent, profile), module, profile)

        if version == "editable":
            # A program that has the old engine loaded would crash if it were overwritten.
            (PACKAGE / module.name).unlink(missing_ok=True)
            shutil.copy(module, PACKAGE)
            return
        build_data["force_include"][str(module)] = f"whytree/{module.name}"
        build_data["pure_python"] = False
        if STABLE_ABI:
            build_data["tag"] = f"{STABLE_TAG}-{tag}"
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
