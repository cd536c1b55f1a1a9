"""Tests the docs. docs/contributing/building.md says how to account for a new block."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from pages import ROOT, Page, read_pages
from references import broken_links, unknown_names, unparsable_commands

HERE = Path(__file__).resolve().parent
CHECKS = HERE / "checks"
BLOCKS = ROOT / "build/docs/blocks"
TIMEOUT_SECONDS = 300


@dataclass
class Outcome:
    places: list[str]  # Of the blocks that are accounted for.
    faults: list[str]


def extract_blocks(pages: dict[str, Page]) -> None:
    """Writes each block to the file BLOCKS/PAGE/LINE, and the inline code to BLOCKS/PAGE.inline."""
    shutil.rmtree(BLOCKS, ignore_errors=True)
    for page in pages.values():
        (BLOCKS / page.name).mkdir(parents=True)
        (BLOCKS / f"{page.name}.inline").write_text("\n".join(page.inline_code))
        for block in page.blocks:
            (BLOCKS / page.name / str(block.line)).write_text(block.text)


def run_check(name: str) -> Outcome:
    """checks/programming/sdk.sh, and likewise sdk.anything.sh, is a check of docs/programming/sdk.md."""
    began = time.monotonic()
    with tempfile.TemporaryFile("w+") as log:
        command = ["timeout", "-s", "KILL", str(TIMEOUT_SECONDS), f"{HERE}/machine", f"{HERE}/run_check", name]
        result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, text=True)
        print(f"{'FAILED' if result.returncode else 'passed'} {time.monotonic() - began:5.1f} s  {name}", flush=True)
        log.seek(0)
        faults = [f"the check {name} failed:\n{''.join(log.readlines()[-40:])}"] if result.returncode else []
    return Outcome(result.stdout.split(), faults)


def read_covered(pages: dict[str, Page]) -> Outcome:
    """The blocks that covered.toml leaves to another test."""
    outcome = Outcome([], [])
    for name, entries in tomllib.loads((HERE / "covered.toml").read_text()).items():
        for text, cover in entries.items():
            blocks = [block for block in pages[name].blocks if text in block.text or text == f"```{block.language}"]
            if not blocks or (len(blocks) > 1 and not text.startswith("```")):
                outcome.faults.append(f"covered.toml: {len(blocks)} blocks of {name} hold {text!r}")
            if cover != "a diagram" and not (ROOT / cover.split()[0].rstrip(",:")).exists():
                outcome.faults.append(f"covered.toml: {cover!r} does not begin with the path of a test")
            for block in blocks:
                outcome.places.append(block.place)
                outcome.faults += unparsable_commands(block)
    return outcome


def unaccounted_blocks(pages: dict[str, Page], places: set[str]) -> Iterator[str]:
    for page in pages.values():
        for block in page.blocks:
            if block.place not in places:
                first_line = block.text.partition("\n")[0]
                yield f"{block.place}: neither tests/docs/checks nor covered.toml has this block: {first_line}"


def main() -> int:
    every_check = sorted(str(path.relative_to(CHECKS).with_suffix("")) for path in CHECKS.rglob("*.sh"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help="such as programming/sdk; the default is all of them")
    parser.add_argument("--extract", action="store_true", help=f"only write the blocks to {BLOCKS}")
    options = parser.parse_args()
    if unknown := set(options.checks) - set(every_check):
        parser.error(f"no check is named {unknown.pop()}; there are {', '.join(every_check)}")

    os.umask(0o022)  # The checks run as another user.
    pages = read_pages()
    extract_blocks(pages)
    if options.extract:
        return 0
    # The checks mostly wait, so two share a core.
    with ThreadPoolExecutor(2 * len(os.sched_getaffinity(0))) as pool:
        outcomes = [*pool.map(run_check, options.checks or every_check[::-1]), read_covered(pages)]
    faults = [fault for outcome in outcomes for fault in outcome.faults]
    places = {place for outcome in outcomes for place in outcome.places}
    if not options.checks:
        faults += unaccounted_blocks(pages, places)
    for page in pages.values():
        faults += [*broken_links(page, pages), *unknown_names(page)]
    print(*faults, f"Blocks accounted for: {len(places)}. Faults: {len(faults)}.", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
