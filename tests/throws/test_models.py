"""The models of libstdc++ and glibc, against the real libraries.

Every row of the tables becomes one line of one program. The program runs the rows that throw, and gimlet
must give the same answer for each line, whichever library bodies the flags make visible.
"""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT, Gimlet
from marks import line_of
from model_tables import MAY_THROW, OUT_OF_MEMORY, PRECONDITIONS, PRELUDE, QUIET, THROWS, WITH_32_BITS

FLAGS = ["-std=c++17 -O0", "-std=c++17 -O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64",
         "-std=c++20 -O0", "-std=c++20 -O2", f"-std=c++17 -O0 {WITH_32_BITS}"]
PROVOKED = [(code, name, cause)
            for cause, table in [("ordinary", THROWS), ("precondition", PRECONDITIONS),
                                 ("out-of-memory", OUT_OF_MEMORY)]
            for name, rows in table.items() for code in rows]
ROWS = [code for code, _, _ in PROVOKED] + QUIET
FIRST_LINE = PRELUDE.count("\n") + 1


def program():
    functions = [f"void row{i}(PARAMETERS) {{ {code}; }}\n" for i, code in enumerate(ROWS)]
    calls = [f"    RUN(row{i})\n" for i in range(len(ROWS))]
    calls.insert(len(PROVOKED), "    if (count == 1) return 0;\n")
    return PRELUDE + "".join(functions) + "int main(int count, char **) {\n" + "".join(calls) + "}\n"


def run_program(folder):
    subprocess.run(["g++", "-std=c++17", "-w", "-pthread", "a.cpp", "-o", "a"], cwd=folder, check=True)
    return subprocess.run(["./a"], cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """What the program printed, and a report for each set of flags."""
    folder = tmp_path_factory.mktemp("models")
    (folder / "a.cpp").write_text(program())
    gimlet = Gimlet(os.path.abspath(os.environ.get("GIMLET", ROOT / "build" / "gimlet")), folder)
    with ThreadPoolExecutor(2) as pool:
        printed = pool.submit(run_program, folder)
        reports = pool.map(lambda flags: gimlet.json("throws", "a.cpp", "--", "-w", *flags.split()), FLAGS)
        return printed.result(), dict(zip(FLAGS, reports))


def row_at(place):
    index = place["line"] - FIRST_LINE
    is_row = place["file"] == "a.cpp" and 0 <= index < len(ROWS)
    return ROWS[index] if is_row else line_of(place)


def raised(report, cause):
    return {(row_at(throw), throw["type"]) for throw in report["throws"]
            if throw["cause"] == cause and throw["handlers"] and throw["type"] != "Mine"}


def differences(found, expected):
    return [f"missed {pair}" for pair in sorted(expected - found)] + \
        [f"extra {pair}" for pair in sorted(found - expected)]


def check_provoked(printed):
    # The class that streams throw is private, and derives from the documented one.
    caught = printed.replace("__cxx11::", "").replace("__ios_failure", "ios_base::failure").splitlines()
    # So does what libstdc++ 15 throws for an unknown source of random numbers.
    caught = [name.replace("system_error", "runtime_error") if code == "random_device x(s)" else name
              for code, name in zip(ROWS, caught)]
    assert differences(set(zip(ROWS, caught)), {(code, name) for code, name, _ in PROVOKED}) == []


def check_report(report):
    expected = {(code, name) for code, name, cause in PROVOKED if cause == "ordinary"}
    expected |= {(code, name) for code in ROWS for start, names in MAY_THROW.items()
                 if code.startswith(start) for name in names}
    problems = differences(raised(report, "ordinary"), expected)
    problems += [f"missed {cause} {code}" for code, name, cause in PROVOKED
                 if cause != "ordinary" and (code, name) not in raised(report, cause)]
    problems += [f"unknown {gap['function']} in {row_at(gap)}" for gap in report["unknown"]]
    problems += [f"{finding['rule']} in {row_at(finding)}" for finding in report["findings"]]
    return problems


def test_models_agree_with_the_libraries(results):
    printed, reports = results
    problems = [f"{flags}: {problem}" for flags in FLAGS for problem in check_report(reports[flags])]
    assert not problems, "\n".join(problems)
    check_provoked(printed)
