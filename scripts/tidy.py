"""Runs clang-tidy for scripts/lint. Usage: tidy.py CLANG_TIDY BUILD_TREE FILES...

Most of a C++ file's time goes on matching in the standard library's and GoogleTest's headers. So
files that are built alike are joined into one, and pay for that once. They are pasted and not
included, because some checks look only at the main file. A joined file can only acquit: if it has a
finding, or does not compile, its parts are checked one by one.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ONLY_MATCHERS = "--checks=-clang-analyzer-*"
# Beyond this, joining saves little, and one finding would have many files checked again.
MOST_JOINED = 16

# What a line that is not indented declares. A wrong guess costs only time.
DECLARED_NAME = re.compile(
    r"^(?:#define (\w+)|"
    r"(?!namespace|TEST|static_assert)\w[^(=;{\n]*?(?<!:)\b(\w+) ?(?:[(=;{[]|: ))",
    re.MULTILINE,
)
# readability-duplicate-include forgets the includes so far when a macro is defined.
SEPARATOR = "\n#undef MATC_NEXT_FILE\n#define MATC_NEXT_FILE\n"


@dataclass
class Group:
    flags: list[str]
    files: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def read_flags(tree: Path) -> dict[Path, list[str]]:
    flags = {}
    for entry in json.loads((tree / "compile_commands.json").read_text()):
        words, file = shlex.split(entry["command"]), Path(entry["file"])
        flags[file] = [*words[1 : words.index("-o")], f"-iquote{file.parent}"]
    return flags


def form_groups(files: list[Path], flags: dict[Path, list[str]]) -> list[Group]:
    """Files that declare the same name, as they may in anonymous namespaces, are kept apart."""
    groups: list[Group] = []
    for file in files:
        names = {"".join(match) for match in DECLARED_NAME.findall(file.read_text())}
        for group in groups:
            fits = len(group.files) < MOST_JOINED and not group.names & names
            if fits and group.flags == flags[file]:
                break
        else:
            groups.append(group := Group(flags[file]))
        group.files.append(file)
        group.names |= names
    return groups


class Tidy:
    def __init__(self, program: str, tree: Path) -> None:
        self.command, self.tree = [program, "--quiet", "--config-file=.clang-tidy"], tree
        listed = self._run("--list-checks").stdout.split()
        analyzers = [name for name in listed if name.startswith("clang-analyzer-")]
        self.only_analyzer = ",".join(["--checks=-*", *analyzers])

    def _run(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self.command, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def check_file(self, file: Path, *options: str) -> bool:
        finished = self._run("-p", self.tree, *options, file)
        if finished.returncode:
            sys.stderr.write(finished.stdout)
        return not finished.returncode

    def check_group(self, files: list[Path], flags: list[str]) -> bool:
        joined = self.tree / f"joined_{files[0].parent.name}_{files[0].name}"
        joined.write_text(SEPARATOR.join(file.read_text() for file in files))
        finished = self._run(ONLY_MATCHERS, joined, "--", *flags)
        if not finished.returncode:
            return True
        if not all([self.check_file(file, ONLY_MATCHERS) for file in files]):
            return False
        cause = re.search(r".*error: .*|$", finished.stdout)
        print(
            f"note: files passed only apart, which is slow: {cause and cause[0]}", file=sys.stderr
        )
        return True


def main() -> int:
    tree = Path(sys.argv[2])
    tidy, flags = Tidy(sys.argv[1], tree), read_flags(tree)
    # The longest go first, so that the cores finish together.
    files = sorted((Path(name).absolute() for name in sys.argv[3:]), key=os.path.getsize)[::-1]
    groups = form_groups([file for file in files if file.suffix == ".cpp" and file in flags], flags)
    groups = [group for group in groups if len(group.files) > 1]
    joined = {file for group in groups for file in group.files}

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [pool.submit(tidy.check_group, group.files, group.flags) for group in groups]
        for file in files:
            # Following paths through GoogleTest's assertions takes many times as long as all else.
            if not file.name.endswith("_test.cpp"):
                options = [tidy.only_analyzer] if file in joined else []
                jobs.append(pool.submit(tidy.check_file, file, *options))
            elif file not in joined:
                jobs.append(pool.submit(tidy.check_file, file, ONLY_MATCHERS))
    return 0 if all(job.result() for job in jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
