"""Two stand-ins for cudaenv, which show in bench/run where its time goes.

"replay" is cudaenv's hook, with a program that only prints the answers that cudaenv gave before.

"floor" makes cudaenv's checks and does nothing else. Its hook reads the pin, and watches the same variables and paths.
Its program makes the same file calls as cudaenv, ignores their results, and prints ready-made assignments. It parses
and decides nothing. Its hook has no completion, no messages and no guards.
"""

import re
import shutil
import subprocess
from pathlib import Path

from harness import Terminal, write

# The program of both stand-ins. Called with WORD, it first does the chores in the file WORD.chores, if there is one.
# A chore is a line: a letter, which `perform` turns into a call, and then a path or an assignment. The program then
# runs its last argument if that is an absolute path, and otherwise prints the file WORD.
PROGRAM = r"""#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
static char chores[65536], text[65536];
static void perform(char kind, char* operand) {
    struct stat status;
    int file = strchr("rdp", kind) ? open(operand, kind == 'p' ? O_PATH : O_RDONLY) : -1;
    if (kind == 'v') putenv(operand);
    if (kind == 's') stat(operand, &status);
    if (kind == 'l') lstat(operand, &status);
    if (kind == 'a') access(operand, X_OK);
    if (kind == 'k') readlink(operand, text, 4096);
    if (file < 0) return;
    if (kind == 'r') read(file, text, 16384);
    if (kind == 'd') while (getdents64(file, text, 32768) > 0) {}
    if (kind == 'p') readlink("/proc/self/fd/3", text, 4096);
    close(file);
}
int main(int count, char** words) {
    int file = open(strcat(strcpy(text, words[1]), ".chores"), O_RDONLY);
    read(file, chores, sizeof chores - 1);
    close(file);
    for (char* line = strtok(chores, "\n"); line; line = strtok(0, "\n")) perform(*line, line + 1);
    if (words[count - 1][0] == '/') return execv(words[count - 1], words + count - 1);
    return write(1, text, read(open(words[1], O_RDONLY), text, sizeof text)) < 0;
}"""
# A line of strace's output becomes the chore of the first key here that it contains.
CHORES = {"O_PATH": "p", "O_DIRECTORY": "d", "openat(": "r", "access(": "a", "readlink(": "k", "NOFOLLOW": "l", "": "s"}
POSIX_HOOK = """hook() {
[[ -f .cudaversion ]] && %s
_cudaenv_look
[[ $pin$_cudaenv_now == "$seen" ]] || { eval "$(floor hook)"; _cudaenv_look; seen=$pin$_cudaenv_now; }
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


def observe(words: list[str], directory: Path, variables: dict[str, str], setting: dict[str, str]) -> str:
    """Runs cudaenv, saves its file calls and `setting` as that command's chores, and returns its answer."""
    command = ["strace", "-qq", "-e", "trace=%file", "cudaenv", *words]
    run = subprocess.run(command, env=variables, cwd=directory, capture_output=True, text=True, check=False)
    # The first two calls belong to starting any static program, so the stand-in makes them anyway.
    calls = re.findall(r'^(\w+\((?:AT_FDCWD, )?"(/[^"]*)".*)', run.stderr, re.MULTILINE)[2:]
    chores = [
        next(letter for mark, letter in CHORES.items() if mark in call) + re.sub(r"^/proc/\d+", "/proc/self", path)
        for call, path in calls
        if not path.startswith("/proc/self/fd/")
    ]
    chores += [f"v{name}={text}" for name, text in setting.items()]
    write(directory / f"{words[0]}.chores", "\n".join(chores))
    return run.stdout


def look_in(answer: str) -> str:
    """The function `_cudaenv_look`, without its calls of the hook's other functions."""
    lines = answer[answer.index("function _cudaenv_look") :].splitlines(keepends=True)[:-1]
    return "".join(line for line in lines if not re.match("'?_cudaenv_", line))


def names_in(answer: str) -> str:
    """fish's list of the variables to watch. In the other shells, `_cudaenv_look` spells them out."""
    return "".join(re.findall(r"set -g _CUDAENV_VARIABLES .*\n", answer))


def record_floor(shell: str, variables: dict[str, str], projects: dict[str, dict[str, str]]) -> None:
    """Writes `init` in the home, `hook` in each project, and their chores. `projects` has what each sets."""
    home = Path(variables["HOME"])
    ask = ["hook", shell, "change", "guarded", "looking"]
    for name, values in projects.items():
        answer = observe(ask, home / name, variables, {})
        observe(["exec", "--", "/no/such/program"], home / name, variables, values)
        assignments = re.findall(r"(?m)^(?:export |set -gx |PATH=).*\n", answer)
        write(home / name / "hook", "".join(assignments) + look_in(answer))
        write(home / "names", names_in(answer))
    observe(["init", shell], home, variables, {})
    answer = subprocess.check_output(["cudaenv", *ask], env=variables, cwd=home, text=True)
    write(home / "init", names_in(answer) + look_in(answer) + FLOOR_HOOKS[shell])
