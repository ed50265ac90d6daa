"""AddressSanitizer stops just those scenarios that gimlet reports."""

import re
import subprocess
from pathlib import Path

CASE = Path(__file__).parent / "cases" / "text_products_and_releases.c"


def test_findings_are_the_scenarios_that_fail(gimlet, write, tmp_path):
    text = CASE.read_text()
    lines = {match[1]: number for number, line in enumerate(text.splitlines(), 1)
             if "#define" not in line and (match := re.search(r"SCENARIO\((\w+)\)", line))}
    # The second string is the longer, and the product of the two numbers is 2 ** 32.
    calls = "".join(f'if (!strcmp(argv[1], "{name}")) {name}("65536", "065536");\n' for name in lines)
    write("all.c", f"{text}int main(int argc, char **argv) {{\n{calls}}}\n")
    program = tmp_path / "all"
    subprocess.run(["gcc", "-w", "-fno-builtin", "-fsanitize=address", "-o", program, tmp_path / "all.c"],
                   check=True)
    options = {"ASAN_OPTIONS": "detect_leaks=0:symbolize=0:allocator_may_return_null=1:"
                               "max_allocation_size_mb=64"}
    failing = {name for name in lines
               if b"ERROR: AddressSanitizer" in subprocess.run([program, name], env=options,
                                                               capture_output=True).stderr}

    messages = {finding["line"]: finding["message"] for finding in gimlet.json("allocs", "all.c")["findings"]}
    assert {name for name, line in lines.items() if line in messages} == failing
    assert "allocate strlen(a) + strlen(b) + 2" in messages[lines["printed"]]
    assert "write strlen(b) for strlen(a)" in messages[lines["other_string"]]
    assert "(size_t)w * h" in messages[lines["product"]]
    assert "to 'counted_put'" in messages[lines["header"]]
