"""Runs Spin's exhaustive search on an exported model."""

import re
import subprocess
from pathlib import Path
from urllib.parse import unquote


def spin_outcomes(model: Path) -> set[str]:
    """The outcomes that some run reaches, named as in PNML."""
    text = model.read_text()
    sites = {number: unquote(name) for number, name in re.findall(r"^/\* site (\d+): (.*) \*/$", text, re.M)}
    vector = re.findall(r"-DVECTORSZ=\d+", text)
    # The optimisations of `spin -a` take time that grows with the square of the model.
    for command in (["spin", "-o2", "-a", model.name],
                    ["cc", "-w", "-DPRINTF", "-DSAFETY", "-DCOLLAPSE", *vector, "pan.c", "-o", "pan"]):
        subprocess.run(command, cwd=model.parent, check=True, stdout=subprocess.DEVNULL)
    with subprocess.Popen(["./pan", "-A", "-n", "-m200000", "-w20"], cwd=model.parent, stdout=subprocess.PIPE,
                          text=True) as search:
        assert search.stdout
        lines = set(search.stdout)
    summary = "".join(lines)
    assert "errors: 0" in summary and not re.search("Search not completed|too small", summary), summary
    return {re.sub(r"\d+", lambda number: sites[number[0]], line.strip())
            for line in lines if line.startswith(("catch ", "terminate "))}
