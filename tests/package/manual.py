"""Reads the manual's Markdown."""

import re


def pages(root):
    return [root / "README.md", *sorted(root.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def anchors(page):
    """Those that GitHub gives the headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(page))}


def links(page):
    """The file and the anchor of each relative link."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
        yield (page.parent / path if path else page).resolve(), anchor


def broken_links(sources, root):
    """The links that lead to no file under `root`, or to no heading."""
    return [(page.name, str(target), anchor) for page in sources for target, anchor in links(page)
            if not (target.exists() and target.is_relative_to(root.resolve()))
            or (anchor and anchor not in anchors(target))]
