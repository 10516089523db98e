"""Replays 180 pairs of concurrent pull requests, and compares `majordomus collisions` with git's verdict.

The pairs are from the public histories of j178/prek, MrLesk/Backlog.md and cli/cli on GitHub, 60 from each. Each
version of a file is a list of numbers, equal for equal lines, so it diffs as the original did and holds none of its text.
"""

import json
import lzma
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Pair = dict[str, Any]
PROGRAM = sys.argv[1]


def run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def write(folder: Path, pairs: list[Pair], version: str) -> None:
    """Each pair has a folder of its own, so one repository holds them all."""
    for number, pair in enumerate(pairs):
        (folder / str(number)).mkdir(exist_ok=True)
        for name, file in enumerate(pair["files"]):
            (folder / str(number) / str(name)).write_text("".join(f"line {line}\n" for line in file[version]))


def commit(folder: Path, pairs: list[Pair], version: str) -> None:
    write(folder, pairs, version)
    run(folder, "git", "add", ".")
    run(folder, "git", "commit", "-qm", version)


def found_by(source: str, root: Path, pairs: list[Pair]) -> tuple[set[int], set[int]]:
    """The pairs that collide or may, and those of them that certainly do."""
    root.mkdir()
    run(root, "git", "init", "-q", "--bare", "origin.git")
    run(root, "git", "init", "-q", "late")
    early, late = root / "early", root / "late"
    (late / "policy.toml").write_text('[trunk]\nfetch_timeout = "60s"\n')
    commit(late, pairs, "old_trunk")
    run(late, "git", "remote", "add", "origin", str(root / "origin.git"))
    run(late, "git", "push", "-q", "origin", "main")
    if source == "worktree":
        run(late, "git", "worktree", "add", "-qb", "early", str(early))
    else:
        run(root, "git", "clone", "-q", "origin.git", "early")
        run(early, "git", "switch", "-qc", "early")
    write(early, pairs, "early")
    if source == "branch":
        commit(early, pairs, "early")
        run(early, "git", "push", "-q", "origin", "early")
    elif source == "board":
        run(early, PROGRAM, "start", "early")
    commit(late, pairs, "trunk")
    run(late, "git", "push", "-q", "origin", "main")
    run(late, "git", "switch", "-qc", "late")
    commit(late, pairs, "late")
    data = json.loads(run(late, PROGRAM, "collisions", "--json"))["data"]
    for clone in (early, late):
        run(clone, PROGRAM, "hook", "settle")
    assert data["unverified"] == [], data["unverified"]
    assert all(found["source"] == source for found in data["collisions"]), data
    numbered = [(int(found["path"].split("/")[0]), found["certain"]) for found in data["collisions"]]
    return {number for number, _ in numbered}, {number for number, certain in numbered if certain}


def main() -> None:
    with lzma.open(sys.argv[2], "rt") as lines:
        pairs: list[Pair] = [json.loads(line) for line in lines]
    real = {number for number, pair in enumerate(pairs) if pair["collides"]}
    assert (len(pairs), len(real)) == (180, 33)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, GIT_CONFIG_NOSYSTEM="1")
        os.environ.pop("XDG_CONFIG_HOME", None)
        config = "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
        Path(scratch, ".gitconfig").write_text(config)
        for source in ("worktree", "branch", "board"):
            found, certain = found_by(source, Path(scratch, source), pairs)
            print(
                f"{source}: {len(found & real)} of {len(real)} found, {len(certain & real)} as certain; "
                f"{len(found - real)} others may collide, {len(certain - real)} false alarms"
            )
            assert real <= found and certain <= real, (real - found, certain - real)
            # Only unpushed work is judged by ranges alone.
            assert source == "board" or certain == found == real, (real - certain, found - real)


main()
