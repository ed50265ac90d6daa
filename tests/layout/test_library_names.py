"""What is known of libraries is in share/models, and the names that GCC makes are in graph/abi.h."""
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ANALYSES = [file for part in ("graph", "library", "analysis", "throws", "allocs")
            for file in sorted((ROOT / "src" / part).rglob("*.[ch]"))
            if file.name not in ("abi.h", "vocabulary.h")]
LIBRARY_SPELLING = re.compile(r"^(std::|__gnu|__cxa|_Z[A-Z]|N?St\d|\d+[a-z_]\w{3}|_[MS]_|unsigned long)")
# Names in the models that are also gimlet's own words, or the language's.
OWN_WORDS = {"abort", "read", "write", "size", "data", "empty", "find", "raise", "select", "signal", "system",
             "operator=", "internal", "source"}
# Comments, characters and includes match too, so that their quotes start no string.
TOKEN = re.compile(r"""/\*.*?\*/|'(?:\\.|[^'\\])'|#include "[^"]*"|"((?:\\.|[^"\\])*)\"""", re.S)


def modelled_names():
    lines = [line.split() for path in (ROOT / "share/models").glob("*.model")
             for line in path.read_text().splitlines()]
    names = {line[1] for line in lines if line[:1] == ["allocator"]}
    return names.union(*(line[2:] for line in lines if line[:1] == ["role"]))


def test_the_analyses_name_nothing_of_a_library():
    names = {name.strip("*") for name in modelled_names() if len(name) > 3} - OWN_WORDS
    assert {"malloc", "memcpy", "_M_data_ptr"} <= names
    found = [(str(file.relative_to(ROOT)), text) for file in ANALYSES
             for text in TOKEN.findall(file.read_text())
             if text in names or LIBRARY_SPELLING.match(text)]
    # The one place that says what a model's size_t is.
    assert found == [("src/library/patterns.c", "unsigned long")]
