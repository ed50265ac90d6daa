"""Fetches Debian source packages from the system's own mirrors, leaving its apt set-up as it is."""

import getpass
import re
import sys
from pathlib import Path

from common import workspace
from common.process import run

APT_CONFIGURATION = Path("/etc/apt")


def _copy_sources(target: Path) -> None:
    """Copies the system's lists of repositories, asking for sources where they ask for binaries."""
    parts = APT_CONFIGURATION / "sources.list.d"
    for path in [*APT_CONFIGURATION.glob("sources.list"), *parts.glob("*.list"), *parts.glob("*.sources")]:
        text = re.sub(r"(?m)^Types:.*$", "Types: deb-src", path.read_text())
        (target / path.name).write_text(re.sub(r"(?m)^deb(?=\s)", "deb-src", text))


def _apt_get() -> list[str]:
    """The command for an apt-get with private lists, which are fetched on first use."""
    lists = workspace.folder("apt", "lists", "partial").parent
    sources = workspace.folder("apt", "sources")
    settings = {"Dir::Etc::sourcelist": "/dev/null", "Dir::Etc::sourceparts": sources,
                "Dir::State::lists": lists, "Dir::Cache": workspace.folder("apt", "cache"),
                "APT::Sandbox::User": getpass.getuser()}
    command = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    if not any(lists.glob("*_Sources*")):
        _copy_sources(sources)
        run([*command, "update"])
    return command


def source(package: str) -> Path:
    """The unpacked and patched source of a package."""
    folder = workspace.folder(package, "source")
    # An interrupted download leaves a folder behind, so its presence proves nothing.
    complete = folder / "complete"
    if not complete.exists():
        print(f"bench: fetching the source of {package}", file=sys.stderr)
        run([*_apt_get(), "source", package], cwd=folder)
        complete.touch()
    return next(path for path in folder.iterdir() if path.is_dir())
