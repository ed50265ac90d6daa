"""SARIF, the rules' pages, and the other options for CI."""

import base64
import gzip
import json
import os
import pty
import random
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
UNCAUGHT = "int main() { throw 1; }\n"


def valid_run(done):
    subprocess.run(["node", Path(__file__).with_name("validate_sarif.js")], input=done.stdout, check=True,
                   text=True, env={**os.environ, "NODE_PATH": str(ROOT / "build" / "node" / "node_modules")})
    run, = json.loads(done.stdout)["runs"]
    return run


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"], physical["region"]


def line_hashes(content):
    text = re.sub("[ \t]", "", re.sub("\r\n?", "\n", content.decode(errors="replace"))) + "\uffff"
    units = [*memoryview(text.encode("utf-16-le")).cast("H"), *[0] * 100]
    starts = [0, *(at + 1 for at, unit in enumerate(units) if unit == ord("\n"))]
    sums = [sum(units[start + i] * 37 ** (99 - i) for i in range(100)) % 2 ** 64 for start in starts]
    return [f"{value:x}:{sums[:line + 1].count(value)}" for line, value in enumerate(sums)]


def test_the_oracle_gives_githubs_own_values():
    assert line_hashes(b"") == ["c129715d7a2bc9a3:1"]
    assert line_hashes(b" a\nb\n  \t\tc\n d")[:2] == ["271789c17abda88f:1", "54703d4cd895b18:1"]
    assert line_hashes(b"Lorem ipsum dolor sit amet.\n" * 10)[5] == "a7f2ff13bc495cf2:6"


@pytest.mark.parametrize("start, remark, end", [
    (b"", b"", b"\n"), (b"\xef\xbb\xbf", "é😀".encode(), b" \t\r\n"),
    (b"", b"caf\xe9\xa0 \xff\0\x80", b"\r")])
def test_line_hashes_and_regions(gimlet, tmp_path, start, remark, end):
    line = b"\tif (n--) p = malloc(4); /* " + remark + b" */"
    lines = [b"void *malloc(unsigned long); long *p; void f(int n) {", *[line] * 8, b"}"]
    content = start + end.join(lines)
    (tmp_path / "a.c").write_bytes(content)
    results = valid_run(gimlet("allocs", "a.c", "--format=sarif"))["results"]
    assert [r["partialFingerprints"]["primaryLocationLineHash"] for r in results] == line_hashes(content)[1:9]
    if b"\xff" not in remark:
        past = len(line.decode().encode("utf-16-le")) // 2 + 1
        assert [place(r["locations"][0])[1] for r in results] == [
            {"startLine": n, "startColumn": 15, "endLine": n, "endColumn": past} for n in range(2, 10)]


def test_a_missing_source_gives_a_region_but_no_line_hash(gimlet, write):
    source = write("a.cpp", UNCAUGHT)
    gimlet("extract", "a.cpp", "-o", "a.gim")
    source.unlink()
    result, = valid_run(gimlet("throws", "a.gim", "--format=sarif"))["results"]
    assert place(result["locations"][0])[1] == {
        "startLine": 1, "startColumn": 14, "endLine": 1, "endColumn": 15}
    assert list(result["partialFingerprints"]) == ["gimlet/v1"]


def test_results_have_relative_paths_help_and_flows(gimlet, write, tmp_path):
    source = write("top/mon été/a#1.cpp", """
        void fail() { /* é😀 */ throw 1; }
        int main() { fail(); }
        """)
    write("top/.git/HEAD", "")
    run = valid_run(gimlet("throws", source, "--format", "sarif", cwd=source.parent))
    finding, = gimlet.json("throws", source, "--source-root", "top")["findings"]
    result, = run["results"]
    artifact = {"uri": "mon%20%C3%A9t%C3%A9/a%231.cpp", "uriBaseId": "SRCROOT"}
    assert place(result["locations"][0]) == (
        artifact, {"startLine": 1, "startColumn": 25, "endLine": 1, "endColumn": 35})
    assert run["originalUriBaseIds"] == {"SRCROOT": {"uri": f"{tmp_path.as_uri()}/top/"}}
    assert result["message"]["text"] == finding["message"]
    assert result["partialFingerprints"] == {"gimlet/v1": finding["fingerprint"],
                                             "primaryLocationLineHash": line_hashes(source.read_bytes())[0]}
    steps = [step["location"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert ([(place(step)[1]["startLine"], step["message"]["text"]) for step in steps]
            == [(step["line"], step["message"]) for step in finding["path"]])
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert rule["id"] == result["ruleId"] == "terminate-uncaught"
    assert rule["help"]["markdown"] == (ROOT / "share/rules/terminate-uncaught.md").read_text()


def test_failed_units_suppressed_findings_and_files_outside_the_root(gimlet, write, tmp_path):
    write("a.c", """
        void *malloc(unsigned long);
        long *f(void) { return malloc(4); }
        long *g(void) { return malloc(4); } // gimlet: ignore[alloc-too-small]
        """)
    write("top/bad.c", "int (\n")
    done = gimlet("allocs", "a.c", "top/bad.c", "--keep-going", "--exit-zero", "--format=sarif",
                  "--source-root=top")
    assert done.returncode == 2
    run = valid_run(done)
    result, = run["results"]
    assert place(result["locations"][0])[0] == {"uri": (tmp_path / "a.c").as_uri()}
    assert run["properties"]["suppressed"] == {"comment": 1, "baseline": 0}
    invocation, = run["invocations"]
    notification, = invocation["toolExecutionNotifications"]
    assert not invocation["executionSuccessful"]
    assert notification["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "bad.c"


@pytest.mark.skipif(os.environ.get("GIMLET_SANITIZED") == "1", reason="slow, and the same code as above")
@pytest.mark.parametrize("count, name_bytes", [(25001, 3), (110, 100000)])
def test_githubs_limits(gimlet, write, count, name_bytes):
    noise = random.Random(1)
    names = (base64.b64encode(noise.randbytes(name_bytes)).decode() for _ in range(count))
    write("a.c", "".join(f"// gimlet: ignore[{name}]\n" for name in names).replace("\n", "\n\n"))
    done = gimlet("throws", "a.c", "--format", "sarif")
    run, = json.loads(done.stdout)["runs"]
    kept = len(run["results"])
    assert count * 0.7 < kept <= min(count - 1, 25000)
    assert len(gzip.compress(done.stdout.encode(), 1)) <= 10_000_000
    notification, = run["invocations"][0]["toolExecutionNotifications"]
    assert f"the first {kept} of {count} findings" in notification["message"]["text"]
    assert notification["message"]["text"] in done.stderr


def test_every_rule_has_a_page_that_the_manual_links():
    code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.[ch]") if path.name != "budgets.h")
    templates = "".join(path.read_text() for path in (ROOT / "share/templates").rglob("*.net"))
    rules = {*re.findall(r'"((?:terminate|alloc|dead|leak|abort|unused|unknown|unpredicted)-[a-z-]+)"', code),
             *re.findall(r"terminate-[a-z-]+", templates)}
    assert rules == {page.stem for page in (ROOT / "share/rules").iterdir()}
    for rule in rules:
        page = (ROOT / f"share/rules/{rule}.md").read_text()
        assert page.startswith(f"# {rule}\n") and "## How to fix it" in page
        assert f"(../share/rules/{rule}.md)" in (ROOT / "docs/ci.md").read_text()


def test_exit_zero(gimlet, write):
    write("a.cpp", UNCAUGHT)
    done = gimlet("throws", "a.cpp", "--exit-zero")
    assert done.returncode == 0 and "[terminate-uncaught]" in done.stdout
    assert gimlet("throws", "absent.cpp", "--exit-zero").returncode == 2


@pytest.mark.parametrize("no_color, is_coloured", [("", True), ("1", False)])
def test_colour_on_a_terminal(gimlet, write, no_color, is_coloured):
    write("a.cpp", UNCAUGHT)
    ours, theirs = pty.openpty()
    gimlet("throws", "a.cpp", stdout=theirs, env={"NO_COLOR": no_color})
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"warning:" in shown and (b"\033[" in shown) == is_coloured


def test_prebuilt_libraries_and_unknown_calls(gimlet, write, tmp_path):
    write("foo.cpp", "void parse() { throw 1; }")
    write("a.cpp", "void parse(), unseen();\nint main() { unseen();\nparse(); }")
    subprocess.run(["g++", "-shared", "-fPIC", "-s", "foo.cpp", "-o", "libfoo.so"], cwd=tmp_path, check=True)
    run = valid_run(gimlet("throws", "a.cpp", "--format", "sarif", "--", "-L.", "-lfoo"))
    rules = run["tool"]["driver"]["rules"]
    assert [(rules[result["ruleIndex"]]["id"], place(result["locations"][0])[1]["startLine"])
            for result in run["results"]] == [("unknown-call", 2), ("terminate-uncaught", 3)]
    assert valid_run(gimlet("throws", "libfoo.so", "--format", "sarif"))["results"] == []
