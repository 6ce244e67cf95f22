"""Two stand-ins for cudaenv, which show in bench/run where its time goes.

"replay" is cudaenv's hook, with a program that only prints the answers that cudaenv gave before.

"floor" makes cudaenv's checks and does nothing else. Its hook reads the pin, and watches the same variables and paths.
Its program asks once about each file that cudaenv asks about, and prints ready-made assignments. It parses and
decides nothing, cannot undo a switch, and has no time limit and no completion.
"""

import re
import shutil
import subprocess
from pathlib import Path

from harness import Terminal, write

# It runs a command that has a path, and otherwise prints the file that its first word names. Before that it goes
# through the lines of ./chores, each of which is a path to ask about or a variable to set.
PROGRAM = r"""#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
int main(int count, char** words) {
    static char chores[65536], text[65536];
    struct stat status;
    read(open("chores", O_RDONLY), chores, sizeof chores - 1);
    for (char* line = strtok(chores, "\n"); line; line = strtok(0, "\n"))
        *line == '/' ? lstat(line, &status) : putenv(line);
    if (words[count - 1][0] == '/') return execv(words[count - 1], words + count - 1);
    return write(1, text, read(open(words[1], O_RDONLY), text, sizeof text)) < 0;
}"""
POSIX_HOOK = """hook() {
[[ -f .cudaversion ]] && %s
_cudaenv_look
[ "$pin$_cudaenv_now" = "$seen" ] || { eval "$(floor hook)"; _cudaenv_look; seen=$pin$_cudaenv_now; }
}
_cudaenv_look; seen=$_cudaenv_now
"""
FLOOR_HOOKS = {
    "bash": POSIX_HOOK % "read -r pin <.cudaversion" + 'PROMPT_COMMAND=hook; cd() { builtin cd "$@" && hook; }',
    "zsh": POSIX_HOOK % "pin=$(<.cudaversion)" + "precmd_functions=(hook) chpwd_functions=(hook)",
    "fish": """function hook --on-event fish_prompt --on-variable PWD
test -f .cudaversion; and read -g pin <.cudaversion
_cudaenv_look
test "$pin$_CUDAENV_NOW" = "$seen"; and return
floor hook | source; _cudaenv_look; set -g seen "$pin$_CUDAENV_NOW"
end
_cudaenv_look; set -g seen "$_CUDAENV_NOW"
""",
}


def build(directory: Path) -> None:
    compiler = ["cc", "-w", "-O2", "-static", "-x", "c", "-o", f"{directory}/stand-in", "-"]
    subprocess.run(compiler, input=PROGRAM, text=True, check=True)
    for name in ("replay", "floor"):
        shutil.copy(directory / "stand-in", directory / name)


def record_replay(shell: str, command: list[str], variables: dict[str, str]) -> None:
    """Saves what cudaenv prints, as `init` in the home and as `hook` in each project."""
    home = Path(variables["HOME"])
    real = Path(variables["PATH"].split(":")[0]) / "cudaenv"
    write(home / "recorder", f'#!/bin/sh\n{real} "$@" | tee "$1"\n', 0o755)
    write(home / "init", "")
    terminal = Terminal(command, variables)
    terminal.run(f"./recorder init {shell} >/dev/null")
    # The first answer holds only in the process that asked for it, and here it has to hold in all.
    init = re.sub(r'\*" \$\$ "\*', "*", (home / "init").read_text())
    init = re.sub(r"contains \$fish_pid [\d ]+", "true", init)
    write(home / "init", init.replace(str(real), f"{home}/recorder"))
    terminal.run("source ./init")
    for name in "abab":
        terminal.run(f"cd ~/{name}")
    terminal.close()
    write(home / "init", init.replace(str(real), str(real.with_name("replay"))))


def observe(shell: str, directory: Path, variables: dict[str, str]) -> tuple[str, list[str]]:
    """cudaenv's answer in a directory, and the paths that it asks about there."""
    words = ["strace", "-qq", "-e", "trace=%file", "cudaenv", "hook", shell, "change", "guarded", "looking"]
    run = subprocess.run(words, env=variables, cwd=directory, capture_output=True, text=True, check=True)
    paths = re.findall(r'^(?!execve)\w+\((?:AT_FDCWD, )?"(/[^"]*)"', run.stderr, re.MULTILINE)
    return run.stdout, list(dict.fromkeys(paths))


def look_in(answer: str) -> str:
    """The function `_cudaenv_look`, without its calls of the hook's other functions."""
    lines = answer[answer.index("function _cudaenv_look") :].splitlines(keepends=True)[:-1]
    return "".join(line for line in lines if not re.match("'?_cudaenv_", line))


def record_floor(shell: str, variables: dict[str, str], projects: dict[str, dict[str, str]]) -> None:
    """Writes `init` in the home, `hook` in each project, and `chores` in them all. `projects` has what each sets."""
    home = Path(variables["HOME"])
    assignment = "set -gx {} {}\n" if shell == "fish" else "export {}={}\n"
    for name, values in projects.items():
        answer, paths = observe(shell, home / name, variables)
        write(home / name / "hook", "".join(assignment.format(*pair) for pair in values.items()) + look_in(answer))
        write(home / name / "chores", "\n".join([*paths, *map("=".join, values.items())]))
    answer, paths = observe(shell, home, variables)
    names = "".join(re.findall(r"set -g _CUDAENV_VARIABLES .*\n", answer))  # Only fish goes through a list.
    write(home / "init", names + look_in(answer) + FLOOR_HOOKS[shell])
    write(home / "chores", "\n".join(paths))
