"""Reads the project's Markdown pages: their code blocks, links, headings and inline code."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Block:
    """A fenced or indented block of code."""

    page: str
    line: int
    language: str
    text: str

    @property
    def place(self) -> str:
        return f"{self.page}:{self.line}"


class Page:
    def __init__(self, name: str) -> None:
        self.name = name
        self.path = ROOT / name
        self.blocks: list[Block] = []
        self.links: list[str] = []
        self.inline_code: list[str] = []
        self.anchors: set[str] = set()
        tokens = MarkdownIt("commonmark").enable("table").parse(self.path.read_text())
        for index, token in enumerate(tokens):
            if token.type in ("fence", "code_block") and token.map:
                self.blocks.append(Block(name, token.map[0] + 1, token.info, token.content))
            elif token.type == "heading_open":
                self._add_anchor(tokens[index + 1])
            for child in token.children or []:
                if child.type in ("link_open", "image"):
                    self.links.append(str(child.attrs.get("href") or child.attrs["src"]))
                elif child.type == "code_inline":
                    self.inline_code.append(child.content)

    def _add_anchor(self, heading: Token) -> None:
        """Names a heading as GitHub does, with a number after each repeat."""
        words = "".join(child.content for child in heading.children or [])
        anchor = stem = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
        repeats = 0
        while anchor in self.anchors:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        self.anchors.add(anchor)


def read_pages() -> dict[str, Page]:
    """Every page in the checkout, committed or not, by its path from the top."""
    git = ["git", "-c", f"safe.directory={ROOT}", "ls-files", "--cached", "--others", "--exclude-standard", "*.md"]
    names = subprocess.check_output(git, cwd=ROOT, text=True).splitlines()
    return {name: Page(name) for name in names if (ROOT / name).exists()}
