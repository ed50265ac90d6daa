"""The manual's links lead somewhere, and its `console` blocks show what their commands really print."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from manual import broken_links, links, pages

ROOT = Path(__file__).resolve().parents[2]
WITH_SESSIONS = [page for page in pages(ROOT) if "```console" in page.read_text()]
# Separates the outputs, and hands the exit status on for `echo $?`.
SEPARATOR = r"separate() { local status=$?; printf '\0'; return $status; }"


def test_links_of_the_checkout():
    assert not broken_links([*pages(ROOT), ROOT / "CHANGELOG.md", *ROOT.glob("share/rules/*.md")], ROOT)


def test_broken_links_are_noticed(write, tmp_path):
    page = write("a.md", "# `One` two\n[a](#one-two) [b](a.md#three) [c](c.md) [d](..) `[e](e.md)`\n")
    assert [link[1:] for link in broken_links([page], tmp_path)] == \
        [(str(page), "three"), (str(tmp_path / "c.md"), ""), (str(tmp_path.parent), "")]


def test_a_link_leads_to_every_page():
    linked = {target for page in pages(ROOT) for target, _ in links(page) if target != page}
    assert not set(pages(ROOT)) - linked - {ROOT / "README.md"}


def session(page):
    """Each command of the page, with the output that stands under it."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```$", page.read_text())
    return re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks))


def pattern(shown):
    """A line of `...` stands for any lines."""
    return "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line)
                   for line in shown.splitlines(keepends=True))


@pytest.mark.skipif(os.environ.get("GIMLET_SANITIZED") == "1", reason="checks the text, not the code")
@pytest.mark.parametrize("page", WITH_SESSIONS, ids=lambda page: page.name)
def test_commands_print_what_the_page_shows(gimlet, tmp_path, page):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    steps = session(page)
    script = "\n".join([SEPARATOR, "ulimit -c 0", *(f"{command}\nseparate" for command, _ in steps)])
    environment = {**os.environ, "PATH": f"{gimlet.binary.parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)
    outputs = done.stdout.split("\0")[:-1]
    assert steps and len(outputs) == len(steps), done.stdout
    for (command, shown), output in zip(steps, outputs):
        assert re.fullmatch(pattern(shown), output), f"$ {command}\n{output}"
