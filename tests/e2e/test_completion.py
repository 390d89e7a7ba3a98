import subprocess

import pytest

# Each loads the script, stands in for the line editor, and prints what it would be offered.
SHELLS = {
    "bash": """source "$1"; shift; COMP_WORDS=(davit "$@"); COMP_CWORD=$#; _davit; echo "${COMPREPLY[@]}" """,
    "zsh": """compdef() { :; }; compadd() { echo ${(M)${(P)2}:#$words[-1]*}; }; _files() { :; }
              source "$1"; shift; words=(davit "$@"); CURRENT=$#words; _davit""",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_commands_flags_and_choices_are_completed(davit, tmp_path, shell):
    script = tmp_path / "completion"
    script.write_text(davit("completion", shell).stdout)

    def offered(*words):
        command = [shell, "-c", SHELLS[shell], shell, script, *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()

    assert offered("des") == ["destroy"]
    assert offered("plan", "--det") == ["--detailed-exitcode"]
    assert offered("plan", "-o", "j") == ["json"]
    assert offered("init", "ro") == ["rosa"]
    assert offered("plan", "-f", "") == []
