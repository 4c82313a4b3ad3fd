"""Prints LICENSE-THIRD-PARTY: the licences of all the code that a release links.

Run it again when a dependency changes:

    python .ci/write_licenses.py > LICENSE-THIRD-PARTY
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# The platforms for which .github/workflows/release.yml builds.
TARGETS = (
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
LEGAL = re.compile(
    r"(^|/)(licen[cs]e|copying|notice|ofl)[^/]*(/[^/]+)?$", re.IGNORECASE
)
RULE = "=" * 88
INTRODUCTION = """\
nerode's binary and its Python wheel hold code and fonts from the Rust crates below,
unmodified. Each keeps its own licence. Where a crate offers a choice that includes MIT,
it is taken under MIT.

The graphviz-pure crates are under the Eclipse Public License 2.0, and their source code
is available under that licence from the repository named below. `cargo vendor`, run in
nerode's source, fetches the source of every crate at the very version that Cargo.lock
names. The fonts Tinos, Arimo and Cousine are under the SIL Open Font License 1.1. This
software is based in part on the work of the Independent JPEG Group.
"""


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--quiet"]
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def linked() -> list[dict[str, Any]]:
    """The crates in the wheel, which has all those of the binary."""
    targets = [f"--target={target}" for target in TARGETS]
    options = [
        "--package=nerode-python",
        "--edges=normal,no-proc-macro",
        "--prefix=none",
    ]
    lines = cargo("tree", *options, *targets).splitlines()
    used = {tuple(line.split()[:2]) for line in lines}
    crates = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    return [
        crate
        for crate in sorted(crates, key=lambda it: (it["name"], it["version"]))
        if crate["source"] and (crate["name"], f"v{crate['version']}") in used
    ]


def texts(crate: dict[str, Any]) -> list[str]:
    """Its licences and notices, and those of what it bundles."""
    folder = Path(crate["manifest_path"]).parent
    paths = (
        path for path in folder.rglob("*") if path.is_file() and path.suffix != ".rs"
    )
    names = sorted(path.relative_to(folder).as_posix() for path in paths)
    names = [name for name in names if LEGAL.search(name)]
    is_choice = "AND" not in (crate["license"] or "AND")
    if is_choice and any("MIT" in name.upper() for name in names):
        others = re.compile(r"[^/]*(apache|zlib|isc|bsd)[^/]*", re.IGNORECASE)
        names = [name for name in names if not others.fullmatch(name)]
    return [(folder / name).read_text(encoding="utf-8").strip() for name in names]


def main() -> None:
    lines = []
    spelling: dict[str, str] = {}
    holders = defaultdict(list)
    for crate in linked():
        licence = crate["license"] or "as below"
        line = f"{crate['name']}: {licence}; {crate['repository'] or ''}"
        lines.append(line.rstrip("; "))
        own = texts(crate)
        if not own and crate["authors"]:
            authors = (re.sub(r" *<.*", "", author) for author in crate["authors"])
            lines[-1] += f"; by {', '.join(authors)}"
        for text in own:
            # Many copies differ only in how their lines are broken.
            holders[spelling.setdefault(" ".join(text.split()), text)].append(
                crate["name"]
            )
    parts = [INTRODUCTION, "\n".join(dict.fromkeys(lines)) + "\n"]
    for text, names in holders.items():
        parts.append(f"{RULE}\n{', '.join(dict.fromkeys(names))}\n{RULE}\n\n{text}\n")
    sys.stdout.buffer.write("\n".join(parts).encode())


if __name__ == "__main__":
    main()
