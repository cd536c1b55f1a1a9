"""Checks that what a page names exists, without running anything: links, paths, subcommands and options."""

import functools
import re
import shlex
import subprocess
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from pages import ROOT, Block, Page

SHARDCLOCK = ROOT / "build/dev/bin/shardclock"
# The arguments of a command, which end where the shell's own syntax begins.
COMMAND = re.compile(r"(?:^(?:\$ )?|sudo (?:-u \w+ )?|&& |-- )(?:shardclock|tools/run) (?!-)([^|&;<>#\n]+)", re.M)
SOURCE_PATH = re.compile(r"(?:bench|docs|engine|net|tests|tools)/[a-z0-9_./-]+(?= |$)")
# The command reports an unknown option only once all else has parsed, and then runs nothing.
UNKNOWN_OPTION = "--an-unknown-option"


def broken_links(page: Page, pages: dict[str, Page]) -> Iterator[str]:
    by_path = {each.path: each for each in pages.values()}
    for link in page.links:
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = (page.path.parent / unquote(parts.path)).resolve() if parts.path else page.path
        if not target.exists():
            yield f"{page.name}: the link {link} leads to no file"
        elif parts.fragment and (target not in by_path or unquote(parts.fragment) not in by_path[target].anchors):
            yield f"{page.name}: the link {link} leads to no heading"


@functools.cache
def help_of(subcommand: str) -> str:
    text = subprocess.run([SHARDCLOCK, subcommand, "--help"], capture_output=True, text=True, check=False).stdout
    return text if f"Usage: shardclock {subcommand} " in text else ""


def unknown_names(page: Page) -> Iterator[str]:
    """Inline code may leave arguments out or hold placeholders, so only its names are checked."""
    for code in page.inline_code:
        if (path := SOURCE_PATH.match(code)) and not (ROOT / path[0]).exists():
            yield f"{page.name}: there is no {path[0]}"
        for arguments in COMMAND.findall(code):
            usage = help_of(arguments.split()[0])
            if not usage or not all(re.search(rf"{name}\s", usage) for name in re.findall(r"--[a-z-]+", arguments)):
                yield f"{page.name}: `{code}` has an unknown subcommand or option"


def unparsable_commands(block: Block) -> Iterator[str]:
    for arguments in COMMAND.findall(block.text.replace("\\\n", " ")):
        command = [str(SHARDCLOCK), *shlex.split(arguments), UNKNOWN_OPTION]
        error = subprocess.run(command, capture_output=True, text=True, check=False).stderr.strip()
        if not error.endswith(f"argument was not expected: {UNKNOWN_OPTION}"):
            yield f"{block.place}: `shardclock {arguments.strip()}` does not parse: {error}"
