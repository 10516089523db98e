"""Compares the tasks that majordomus reads with those that Backlog.md lists."""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

MAJORDOMUS, BACKLOG, WORK = sys.argv[1:]


def same(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise AssertionError(f"{what}: {ours!r}, where {theirs!r} was expected")


class Project:
    def __init__(self, name: str, folder: str, options: str = "") -> None:
        self.top = Path(WORK) / name
        self.folder = self.top / folder
        self.top.mkdir()
        self.run("git", "init -q")
        self.backlog(f"init {name} --defaults --integration-mode none --check-branches false {options}")

    def run(self, program: str, words: str, code: int = 0) -> str:
        command = [program, *shlex.split(words)]
        ran = subprocess.run(command, cwd=self.top, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        same(f"the exit code of {command}, with {ran.stdout}{ran.stderr}", ran.returncode, code)
        return ran.stdout

    def backlog(self, *commands: str) -> str:
        return "".join(self.run(BACKLOG, words) for words in commands)

    def ours(self, words: str, code: int = 0) -> Any:
        return json.loads(self.run(MAJORDOMUS, f"--json {words}", code))

    def write(self, name: str, *lines: str, ending: str = "\n") -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(ending.join(["---", *lines, "---", ""]).encode())

    def compare(self, withheld: dict[str, str], added: set[str], warnings: list[str], unread: set[str]) -> None:
        """Each argument is a difference that the manual states: a task with our reason, or only its id."""
        self.run("git", "add -A")
        self.run("git", "commit -qm Tasks")
        same("the folder found", self.top / self.ours("init")["data"]["backlog"], self.folder)
        listed = self.ours("tasks list")["data"]["tasks"]
        ours = {task["id"]: task for task in listed if "/completed/" not in task["path"]}
        theirs = {task["id"]: task for task in json.loads(self.backlog("task list --json"))["tasks"]}
        same("the ids", sorted(ours.keys() - unread), sorted(theirs))
        for name, task in theirs.items():
            mine = ours[name]
            same(
                name,
                [mine["title"], mine["backlog_status"], mine["owner"] or "", mine.get("parent")],
                [task["title"], task["status"], ", ".join(task["assignees"]), task["parentTaskId"]],
            )

        ready = {task["id"] for task in json.loads(self.backlog("task list --ready --json"))["tasks"]}
        offered = {task["id"] for task in self.ours("tasks list --ready")["data"]["tasks"]}
        same("ready, but not offered", {name: ours[name]["not_ready"] for name in ready - offered}, withheld)
        same("offered, but not ready", offered - ready, added)
        findings = self.ours("tasks check")["findings"]
        same("the warnings", [f"{found['rule']} {found['subject']}" for found in findings], warnings)
        same("what changed", self.run("git", "status --porcelain"), "?? policy.toml\n")

        self.ours("start numbering")
        (reserved,) = self.ours("claim --next task")["data"]["ids"]
        created = re.search(r"Created task [A-Z]+-(\S+)", self.backlog("task create Next"))
        same("the next number", reserved, created and f"task:{created[1]}")
        self.run("git", "add -A")
        same("the findings for its file", self.ours("check --staged")["findings"], [])
        self.run(MAJORDOMUS, "hook settle")
        print(f"backlog: {self.top.name}: {len(theirs)} tasks, {len(ready)} ready, {len(offered)} offered")


def defaults() -> None:
    project = Project("defaults", "backlog")
    project.backlog(
        "task create 'Schema: the first' -s Done",
        "task create Queries --dep 1",
        "task create Pages --dep 2",
        "task create Assigned -a @ann",
        "task create Begun -s 'In Progress'",
        "task create Dropped",
        "task create Freed --dep 6",
        "task create Parent",
        "task create Part -p 8",
        "task create Idea --draft",
        "task complete 1",
        "task archive 6",
    )
    # Archiving removes the references that it can see, but not one that arrives from a branch.
    project.write("tasks/task-8.2 - Late.md", "id: TASK-8.2", "title: Late", "status: To Do", "dependencies: [TASK-6]")
    withheld = {"TASK-4": 'it belongs to "@ann"', "TASK-5": "its status is In Progress"}
    project.compare(withheld, set(), [], set())
    for name, code in [("task-1", 0), ("task-6", 0), ("task-2", 124)]:
        project.ours(f"await --task {name} --timeout 0", code)


def custom() -> None:
    options = "--task-prefix Shop --zero-padded-ids 3 --backlog-dir docs/work --config-location root"
    project = Project("custom", "docs/work", options)
    config = project.top / "backlog.config.yml"
    text = re.sub(r"(?m)^statuses:.*", "statuses:\n  - Icebox\n  - New\n  - Done\n  - Shipped", config.read_text())
    config.write_text(text.replace('"To Do"', '"New"'))
    project.backlog(
        "task create Live -s Shipped",
        "task create Merged -s Done",
        "task create 'After live' --dep 1",
        "task create 'After merged' --dep 2",
        "task create Someday -s Icebox",
        "task create Part -p 3 --dep 1",
        "task create 'After both' --dep 1,3.1",
        "task create Mistake",
        "task archive 7",
        "task create 'Its number again'",
    )
    project.compare({"SHOP-002": "its status is Done", "SHOP-005": "its status is Icebox"}, set(), [], set())


def by_hand() -> None:
    project = Project("by-hand", ".backlog", "--task-prefix back --backlog-dir .backlog")

    def task(number: str, *lines: str, ending: str = "\n") -> None:
        project.write(f"tasks/back-{number} - T.md", f"id: BACK-{number}", "title: T", *lines, ending=ending)

    project.write("completed/back-24.01 - Old.md", "id: BACK-24.01", "title: Old", "status: Won't Do")
    project.write("tasks/back-1 - Older.md", "id: task-1", "title: >-", "  Folded", "  title", "status: done")
    project.write("tasks/task-2 - Other-prefix.md", "id: task-2", "title: T", "status: To Do")
    project.write("tasks/deeper/back-3 - T.md", "id: BACK-3", "title: T", "status: To Do")
    project.write("tasks/readme.md", "id: BACK-4", "title: T", "status: To Do")
    task("5", 'status: "To Do"', "dependencies: [back-024.1]", ending="\r\n")
    task("6", "status: To Do", "dependencies:", "  - task-24.1")
    task("7", "status: To Do", 'assignee: "@ann"')
    task("8", "status: To Do", "assignee: [@ann, @bo]", "reporter: @cy")
    task("9", "status: To Do", "dependencies: [BACK-10]")
    task("10", "status: To Do", "dependencies: [BACK-9]")
    task("11", "status: To Do", "dependencies: [BACK-99]")
    task("12", "status: Doing")
    task("13", "status: To Do", "note: a: b")
    task("14", "status: To Do", "dependencies: [BACK-13]")
    task("15", "status: To Do", "dependencies: BACK-7")
    task("25", "status: To Do", "parent_task_id: task-1")
    withheld = {
        "BACK-7": 'it belongs to "@ann"',
        "BACK-8": 'it belongs to "@ann, @bo"',
        "BACK-12": "its file or Backlog.md's configuration cannot be read",
        "BACK-15": "it depends on BACK-7 (todo)",
    }
    warnings = ["task-unreadable BACK-12", "task-unreadable BACK-13", "dependency-cycle BACK-9"]
    project.compare(withheld, {"BACK-6"}, warnings, {"BACK-13"})


with ThreadPoolExecutor() as pool:
    for comparison in [pool.submit(build) for build in (defaults, custom, by_hand)]:
        comparison.result()
