"""The source keeps to the layers that the architecture page draws."""
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "src"
FILES = sorted(SOURCE.rglob("*.[ch]"))
LARGEST_FOLDER = 20


def allowed():
    """Each folder of src/ with those that `add_part` lets it use, directly or not."""
    parts = {}
    for line in re.findall(r"^add_part\((.*)\)$", (ROOT / "CMakeLists.txt").read_text(), re.M):
        name, *used = line.split()
        parts[name] = {name}.union(*(parts[other] for other in used))
    return parts | {"cli": {"cli", *parts}}


@pytest.mark.parametrize("part", sorted(folder.name for folder in SOURCE.iterdir()))
def test_a_folder_includes_only_what_it_may_use(part):
    parts = allowed()
    wrong = [(str(file.relative_to(ROOT)), header) for file in (SOURCE / part).rglob("*.[ch]")
             for header in re.findall(r'^#include "(.*)"', file.read_text(), re.M)
             if header.split("/")[0] not in parts[part] or ".." in header]
    assert not wrong


def test_folders_stay_small():
    sizes = {str(folder): len(list(folder.glob("*.c"))) for folder in {file.parent for file in FILES}}
    assert not {folder: size for folder, size in sizes.items() if size > LARGEST_FOLDER}


def test_a_struct_or_enum_name_has_one_meaning():
    homes = defaultdict(list)
    for file in FILES:
        for name in re.findall(r"^\s*(?:struct|union|enum) (\w+) \{", file.read_text(), re.M):
            homes[name].append(str(file.relative_to(SOURCE)))
    assert not {name: files for name, files in homes.items() if len(files) > 1}
