"""Packs a build of cudaenv as a wheel. pip calls the two build_ functions, and scripts/package runs it.

usage: scripts/wheel_backend.py BUILD DIRECTORY
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from subprocess import DEVNULL, PIPE

SOURCE = Path(__file__).resolve().parent.parent


def setting(file: Path, pattern: str) -> str:
    found = re.search(pattern, file.read_text(), re.MULTILINE)
    if found is None:
        sys.exit(f"{file} has nothing like {pattern}")
    return found[1]


def version() -> str:
    return setting(SOURCE / "CMakeLists.txt", r"^project\(cudaenv VERSION (\S+)")


def metadata() -> str:
    summary = setting(SOURCE / "CMakeLists.txt", r'DESCRIPTION "(.*?)"')
    return (
        f"Metadata-Version: 2.1\nName: cudaenv\nVersion: {version()}\nSummary: {summary}\nLicense: MIT\n"
        f"Description-Content-Type: text/markdown\n\n{(SOURCE / 'README.md').read_text(encoding='utf-8')}"
    )


def pack(build: Path, directory: Path) -> str:
    """Returns the wheel's name."""
    processor = setting(build / "CPackConfig.cmake", r'CPACK_SYSTEM_NAME "linux-(.*)"')
    is_static = setting(build / "CMakeCache.txt", r"^CUDAENV_STATIC:BOOL=(.*)") == "ON"
    platforms = [f"{each}_{processor}" for each in (["manylinux_2_17", "musllinux_1_1"] if is_static else ["linux"])]
    with tempfile.TemporaryDirectory() as tree:
        data = Path(tree, f"cudaenv-{version()}.data")
        subprocess.run(["cmake", "--install", build, "--prefix", data / "data", "--strip"], check=True, stdout=DEVNULL)
        # An entry point would start Python at each call, so the binary itself is the script.
        (data / "data/bin").rename(data / "scripts")
        information = Path(tree, f"cudaenv-{version()}.dist-info")
        information.mkdir()
        (information / "METADATA").write_text(metadata(), encoding="utf-8")
        tags = "".join(f"Tag: py3-none-{each}\n" for each in platforms)
        (information / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: cudaenv\nRoot-Is-Purelib: false\n{tags}")
        subprocess.run([sys.executable, "-m", "wheel", "pack", "--dest-dir", directory, tree], check=True)
    return f"cudaenv-{version()}-py3-none-{'.'.join(platforms)}.whl"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as build:
        configure = ["cmake", "-S", str(SOURCE), "-B", build, "-DCUDAENV_TESTS=OFF"]
        lacks = subprocess.run(
            ["bash", "-c", "source scripts/lib.sh; system_lacks"], cwd=SOURCE, check=True, stdout=PIPE, text=True
        ).stdout
        if lacks:
            sys.exit(f"cudaenv cannot be built here. This system lacks:\n{lacks}Take a prebuilt wheel instead.")
        # Only Debian and Ubuntu package a static libarchive.
        if subprocess.run(configure, capture_output=True).returncode != 0:
            subprocess.run([*configure, "-DCUDAENV_STATIC=OFF"], check=True)
        subprocess.run(["cmake", "--build", build, "--parallel", str(min(os.cpu_count() or 1, 8))], check=True)
        return pack(Path(build), Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"cudaenv-{version()}"
    archive = Path(sdist_directory, f"{name}.tar.gz").resolve()
    with tempfile.TemporaryDirectory() as directory:
        information = Path(directory, "PKG-INFO")
        information.write_text(metadata(), encoding="utf-8")
        command = ["git", "archive", f"--prefix={name}/", f"--add-file={information}", f"--output={archive}", "HEAD"]
        subprocess.run(command, cwd=SOURCE, check=True)
    return archive.name


if __name__ == "__main__":
    pack(*map(Path, sys.argv[1:])) if len(sys.argv) == 3 else sys.exit(__doc__)
