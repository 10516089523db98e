"""Compares what majordomus says of migrations with what Django and Alembic say once the branches are merged."""

import json
import re
import subprocess
import sys
from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

WORK = Path(sys.argv[1])


def same(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise AssertionError(f"{what}: {ours!r}, where {theirs!r} was expected")


def attempt(folder: Path, script: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(script, shell=True, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def run(folder: Path, script: str) -> str:
    ran = attempt(folder, script)
    same(f"the exit code of `{script}`, with {ran.stdout}{ran.stderr}", ran.returncode, 0)
    return ran.stdout


def ours(folder: Path, words: str) -> Any:
    return json.loads(run(folder, f"majordomus --json {words}"))


def forks(folder: Path, words: str = "check") -> list[Any]:
    return [finding for finding in ours(folder, words)["findings"] if finding["rule"] == "migration-fork"]


class Tool(ABC):
    name: str
    merge: str
    migrate: str

    @abstractmethod
    def create(self, top: Path) -> None: ...

    @abstractmethod
    def add_migration(self, top: Path, title: str) -> None: ...

    @abstractmethod
    def has_fork(self, top: Path) -> bool: ...

    @abstractmethod
    def heads(self, top: Path) -> list[str]: ...

    @abstractmethod
    def edited(self, line: str, instruction: str) -> str: ...


class Django(Tool):
    name = "django"
    manage = "PYTHONPATH=. DJANGO_SETTINGS_MODULE=settings django-admin"
    merge = f"{manage} makemigrations --merge --noinput"
    migrate = f"{manage} migrate store"

    def create(self, top: Path) -> None:
        (top / "settings.py").write_text(
            'INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "shop"]\n'
            'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}\n'
        )
        run(top, "mkdir -p shop/migrations shop/models && touch shop/__init__.py shop/migrations/__init__.py")
        # The app's label is not its folder's name.
        (top / "shop/apps.py").write_text(
            'from django.apps import AppConfig\nclass Shop(AppConfig):\n    name = "shop"\n    label = "store"\n'
        )
        (top / "shop/models/__init__.py").write_text(
            "import importlib, pkgutil\nfor module in pkgutil.iter_modules(__path__):\n"
            '    importlib.import_module(f"{__name__}.{module.name}")\n'
        )

    def add_migration(self, top: Path, title: str) -> None:
        (top / f"shop/models/{title}.py").write_text(
            f"from django.db import models\nclass {title.title()}(models.Model):\n"
            '    user = models.ForeignKey("auth.User", models.CASCADE)\n'
            '    group = models.ForeignKey("auth.Group", models.CASCADE)\n'
        )
        run(top, f"{self.manage} makemigrations store")

    def has_fork(self, top: Path) -> bool:
        checked = attempt(top, f"{self.manage} makemigrations --check")
        is_forked = "multiple leaf nodes" in checked.stderr
        same(f"whether the check fails, with {checked.stderr}", checked.returncode != 0, is_forked)
        return is_forked

    def heads(self, top: Path) -> list[str]:
        script = (
            "from django.db.migrations.loader import MigrationLoader as L;"
            "print(*[name for _, name in L(None).graph.leaf_nodes('store')])"
        )
        return sorted(run(top, f'{self.manage} shell -v 0 -c "{script}"').split())

    def edited(self, line: str, instruction: str) -> str:
        old, new = re.findall(r'^replace "(.*)" with "(.*)"$', instruction)[0]
        return line.replace(old, new)


class Alembic(Tool):
    name = "alembic"
    merge = "alembic merge heads"
    migrate = "alembic upgrade head"

    def create(self, top: Path) -> None:
        run(top, "alembic init db && sed -i 's|^sqlalchemy.url.*|sqlalchemy.url = sqlite://|' alembic.ini")

    def add_migration(self, top: Path, title: str) -> None:
        run(top, f"alembic revision -m {title}")

    def has_fork(self, top: Path) -> bool:
        return len(self.heads(top)) > 1

    def heads(self, top: Path) -> list[str]:
        return sorted(line.split()[0] for line in run(top, "alembic heads").splitlines())

    def edited(self, line: str, instruction: str) -> str:
        return f"{line.split('=')[0]}= {instruction.removeprefix('set down_revision to ')}"


class Team:
    """`host` lands branches and has no hooks. `ann` and `bob` have majordomus."""

    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        root = WORK / tool.name
        self.host, self.ann, self.bob = root / "host", root / "ann", root / "bob"
        root.mkdir()
        run(root, "git init -q --bare origin.git && git clone -q origin.git host")
        tool.create(self.host)
        tool.add_migration(self.host, "first")
        (self.host / "policy.toml").write_text('[board]\nannounce = "auto"\n')
        run(self.host, "echo __pycache__ >.gitignore && git add -A && git commit -qm Begin && git push -q origin main")
        for name in ["ann", "bob"]:
            run(root, f"git clone -q origin.git {name} && majordomus -C {name} install")

    def propose(self, clone: Path, branch: str, *titles: str) -> None:
        run(clone, f"git fetch -q && git switch -q --no-track -c {branch} origin/main")
        for title in titles:
            self.tool.add_migration(clone, title)
        self.push(clone)

    def push(self, clone: Path) -> None:
        run(clone, "git add -A && git commit -qm Change && git push -q origin HEAD && majordomus hook settle")

    def merge(self, *branches: str) -> None:
        merges = " && ".join(f"git merge -q --no-edit origin/{branch}" for branch in branches)
        run(self.host, f"git fetch -q && git switch -q --detach origin/main && {merges}")

    def would_fork(self, *branches: str) -> bool:
        self.merge(*branches)
        return self.tool.has_fork(self.host)

    def land(self, branch: str) -> None:
        """Fails unless the project still migrates."""
        self.merge(branch)
        run(self.host, f"{self.tool.migrate} && git push -q origin HEAD:main :{branch}")

    def compare(self, clone: Path, branch: str, expected: bool) -> list[Any]:
        same(f"the tool's verdict on {branch}", self.would_fork(branch), expected)
        same(f"the verdict of CI on {branch}", bool(forks(self.host, f"check --range origin/main..origin/{branch}")), expected)
        found = forks(clone)
        same(f"our verdict on {branch}", bool(found), expected)
        return found

    def follow(self, clone: Path, finding: Any) -> None:
        """Does what the finding says, and nothing else."""
        if finding["repair"]:
            run(clone, finding["repair"])
        for hint in finding["hints"]:
            for path, number, instruction in re.findall(r"^in (.*):(\d+), (.*)$", hint):
                lines = (clone / path).read_text().split("\n")
                lines[int(number) - 1] = self.tool.edited(lines[int(number) - 1], instruction)
                (clone / path).write_text("\n".join(lines))
        self.push(clone)

    def compare_heads(self) -> None:
        chains = json.loads(attempt(self.ann, "majordomus --json doctor").stdout)["data"]["chains"]
        same("the heads", [sorted(chain["heads"]) for chain in chains], [self.tool.heads(self.host)])


def play(tool: Tool) -> None:
    team = Team(tool)
    team.propose(team.ann, "tax", "tax")
    team.propose(team.bob, "price", "price", "rate")
    team.compare(team.bob, "price", False)
    same("the tool's verdict on both", team.would_fork("tax", "price"), True)
    collisions = ours(team.bob, "collisions")["data"]["collisions"]
    same("the collisions", [(one["branch"], one["kind"], one["certain"]) for one in collisions], [("tax", "migration", True)])
    team.land("tax")

    # The tool's own merge migration mends the fork, until the trunk moves again.
    run(team.bob, team.compare(team.bob, "price", True)[0]["repair"])
    run(team.bob, tool.merge)
    team.push(team.bob)
    team.compare(team.bob, "price", False)
    team.propose(team.ann, "fee", "fee")
    team.land("fee")
    team.propose(team.ann, "cart", "cart")
    team.follow(team.bob, team.compare(team.bob, "price", True)[0])
    team.land("price")
    team.follow(team.ann, team.compare(team.ann, "cart", True)[0])
    same("the findings after the edit", forks(team.ann), [])
    team.land("cart")

    if isinstance(tool, Django):
        team.propose(team.ann, "stock", "stock")
        run(team.bob, "git fetch -q && git switch -q --no-track -c squash origin/main")
        run(team.bob, f"{tool.manage} squashmigrations store {tool.heads(team.host)[0]} --noinput")
        team.push(team.bob)
        same("the collisions of a squash", ours(team.bob, "collisions")["data"]["collisions"], [])
        team.land("stock")
        team.compare(team.bob, "squash", False)
        team.land("squash")
    team.compare_heads()
    for clone in [team.ann, team.bob]:
        run(clone, "majordomus hook settle")
    print(f"{tool.name}: every verdict agrees, and the project migrates")


with ThreadPoolExecutor() as pool:
    list(pool.map(play, [Django(), Alembic()]))
