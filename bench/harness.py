"""What the benchmarks share: stand-in toolkits, and interactive shells on a pseudo-terminal."""

import os
import pty
import random
import select
import signal
import statistics
import time
from collections.abc import Callable
from pathlib import Path

PROMPT = b"<ready>"


def write(file: Path, text: str, mode: int = 0o644) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    file.chmod(mode)


def make_toolkit(root: Path, major: int, minor: int) -> Path:
    """The files that a switch reads, as large and as many as in a full toolkit."""
    write(root / "bin/nvcc", f"#!/bin/sh\necho release {major}.{minor}\n", 0o755)
    padding = "// comment\n" * 1300
    write(root / "include/cuda.h", f"{padding}#define CUDA_VERSION {major * 1000 + minor * 10}\n{padding}")
    write(root / "include/crt/host_config.h", "#if __GNUC__ > 99\n#error -- unsupported GNU version!\n")
    parts = "".join(f',\n"part{n}": {{"name": "A component", "version": "1.2.3"}}' for n in range(35))
    write(root / "version.json", f'{{"cuda": {{"version": "{major}.{minor}.0"}}{parts}}}')
    for name in [f"libcudart.so.{major}.{minor}.99", *(f"libpart{n}.so" for n in range(120))]:
        write(root / "lib64" / name, "")
    (root / f"lib64/libcudart.so.{major}").symlink_to(f"libcudart.so.{major}.{minor}.99")
    (root / "lib64/libcudart.so").symlink_to(f"libcudart.so.{major}")
    return root


def make_home(home: Path, startup: dict[str, str]) -> dict[str, str]:
    """`startup` has each shell's lines. Returns the environment."""
    write(home / ".bashrc", f"PS1='<ready>'\n{startup.get('bash', '')}\n")
    write(home / ".zshrc", f"PS1='<ready>'; unsetopt zle\n{startup.get('zsh', '')}\n")
    write(
        home / ".config/fish/config.fish",
        "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_title; end\n"
        f"function fish_prompt; printf '<ready>'; end\n{startup.get('fish', '')}\n",
    )
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)
    return {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin", "TERM": "dumb", "LANG": "C.UTF-8"}


class Terminal:
    def __init__(self, command: list[str], variables: dict[str, str]) -> None:
        start = time.perf_counter()
        self.pid, self.descriptor = pty.fork()
        if self.pid == 0:
            os.chdir(variables["HOME"])
            os.execvpe(command[0], command, variables)
        self.output = b""
        self.read_past(PROMPT)
        self.startup_ms = (time.perf_counter() - start) * 1000

    def read_past(self, marker: bytes) -> bytes:
        while marker not in self.output:
            if not select.select([self.descriptor], [], [], 60)[0]:
                raise TimeoutError(self.output)
            self.output += os.read(self.descriptor, 65536)
        before, _, self.output = self.output.partition(marker)
        return before

    def run(self, line: str) -> str:
        # fish redraws its prompt as a line is typed, so the command's output starts at a mark.
        os.write(self.descriptor, f"printf '\\001'; {line}\n".encode())
        self.read_past(b"\001")
        return self.read_past(PROMPT).decode()

    def milliseconds(self, line: str) -> float:
        start = time.perf_counter()
        self.run(line)
        return (time.perf_counter() - start) * 1000

    def close(self) -> None:
        os.killpg(self.pid, signal.SIGKILL)
        os.close(self.descriptor)
        os.waitpid(self.pid, 0)


def medians(rounds: int, samplers: dict[str, Callable[[int], float]]) -> dict[str, float]:
    """They take turns at every sample, in a random order. So the machine's drift falls on all alike, and each
    starts with the processor's caches full of another's work, as after a real command."""
    samples: dict[str, list[float]] = {name: [] for name in samplers}
    chance = random.Random(1)
    for index in range(rounds + 2):
        for name, sample in chance.sample(list(samplers.items()), len(samplers)):
            samples[name].append(sample(index))
    return {name: statistics.median(values[2:]) for name, values in samples.items()}  # After warming up.
