"""The exports for model checkers reach the outcomes that `gimlet throws` reports."""

import os
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
from conftest import ROOT
from pnml_oracle import NAMESPACE, Net, reached_outcomes, reported_outcomes
from program_oracle import write_program
from spin_oracle import spin_outcomes

IS_SANITIZED = os.environ.get("GIMLET_SANITIZED") == "1"
CONTEST = "{http://mcc.lip6.fr/}"
TWO_CALLERS = """
    bool maybe() noexcept;
    void fail() { if (maybe()) throw 1; }
    void relay() { fail(); if (maybe()) throw 'c'; }
    int main() {
        try { relay(); } catch (int) {}
        try { fail(); } catch (char) {} catch (...) { throw; }
    }
"""
TWO_CALLERS_OUTCOMES = {"catch a.cpp:5 <- a.cpp:2", "catch a.cpp:6 <- a.cpp:2", "terminate <- a.cpp:2",
                        "terminate <- a.cpp:3"}
LIBRARY = """
    #include <exception>
    #include <optional>
    #include <stdexcept>
    #include <string>
    int main(int count, char **words) {
        std::exception_ptr kept;
        std::optional<int> value;
        try { value = std::stoi(words[0]); } catch (std::logic_error &) { kept = std::current_exception(); }
        try { std::string text = words[1]; } catch (std::bad_alloc &) {}
        if (value) count += value.value();
        if (count > 2) value.value();
        if (kept) std::rethrow_exception(kept);
        if (count > 3) throw;
    }
"""


def export(gimlet, form, *arguments):
    done = gimlet("net", "--format", form, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def spin(gimlet, *arguments):
    export(gimlet, "promela", "-o", "model.pml", *arguments)
    return spin_outcomes(gimlet.folder / "model.pml")


def test_an_exit_returns_to_its_own_call(gimlet, write):
    write("a.cpp", TWO_CALLERS)
    assert reached_outcomes(export(gimlet, "pnml", "a.cpp")) == TWO_CALLERS_OUTCOMES
    assert reached_outcomes(export(gimlet, "pnml", "a.cpp", "--watch")) == TWO_CALLERS_OUTCOMES
    assert spin(gimlet, "a.cpp") == TWO_CALLERS_OUTCOMES


@pytest.mark.parametrize("seed", [4, 5, 7] if IS_SANITIZED else [0, 1, 2, 8, 10, 11])
def test_pnml_of_generated_programs(gimlet, tmp_path, seed):
    units = [*write_program(seed, tmp_path), "--", "-w"]
    expected = reported_outcomes(gimlet.json("throws", *units))
    assert reached_outcomes(export(gimlet, "pnml", *units)) == expected


@pytest.mark.parametrize("seed", [2] if IS_SANITIZED else [0, 1])
def test_spin_on_generated_programs(gimlet, tmp_path, seed):
    units = [*write_program(seed, tmp_path), "--", "-w"]
    assert spin(gimlet, "--reduce", *units) == reported_outcomes(gimlet.json("throws", *units))


@pytest.mark.parametrize("options", [[], ["--out-of-memory"]])
def test_library_exceptions_guards_and_pools(gimlet, write, options):
    write("a.cpp", LIBRARY)
    expected = reported_outcomes(gimlet.json("throws", "a.cpp", *options))
    assert "terminate <- a.cpp:8" in expected and "terminate <- a.cpp:10" not in expected
    assert reached_outcomes(export(gimlet, "pnml", "a.cpp", *options)) == expected
    assert options or spin(gimlet, "a.cpp", "--reduce") == expected


def test_another_set_of_templates(gimlet, write):
    write("a.cpp", LIBRARY)
    arguments = ["a.cpp", "--templates", "no-exceptions"]
    expected = reported_outcomes(gimlet.json("throws", *arguments))
    assert reached_outcomes(export(gimlet, "pnml", *arguments)) == expected
    assert spin(gimlet, "--reduce", *arguments) == expected


def test_recursion_is_cut_at_the_depth_and_the_file_says_where(gimlet, write):
    write("a.cpp", """
        bool maybe() noexcept;
        void down() {
            if (maybe()) throw 1;
            try { down(); } catch (int) {}
        }
        int main() { down(); }
    """)
    shallow = gimlet("net", "a.cpp", "--format", "pnml", "--depth", "0")
    assert reached_outcomes(shallow.stdout) == {"terminate <- a.cpp:3"}
    assert "recursion is cut at a call in a.cpp:4" in shallow.stdout and "depth 0" in shallow.stderr
    assert "catch a.cpp:4 <- a.cpp:3" in reached_outcomes(export(gimlet, "pnml", "a.cpp", "--depth", "1"))


def test_pm4js_replays_a_witness(gimlet, write, tmp_path):
    write("a.cpp", TWO_CALLERS)
    export(gimlet, "pnml", "a.cpp", "-o", "a.pnml")
    witness = Net((tmp_path / "a.pnml").read_text()).explore()["terminate <- a.cpp:2"]
    names = subprocess.run(["node", Path(__file__).with_name("replay.js"), tmp_path / "a.pnml", *witness],
                           env={**os.environ, "NODE_PATH": str(ROOT / "build" / "node" / "node_modules")},
                           check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    assert "catch a.cpp:6 <- a.cpp:2" in names and names[-1] == "terminate <- a.cpp:2"


def test_each_outcome_has_a_question(gimlet, write, tmp_path):
    write("a.cpp", TWO_CALLERS)
    net = Net(export(gimlet, "pnml", "a.cpp", "--properties", "questions.xml"))
    questions = {node.findtext(f"{CONTEST}description"):
                 {net.names[transition.text] for transition in node.iter(f"{CONTEST}transition")}
                 for node in ElementTree.parse(tmp_path / "questions.xml").getroot()}
    assert questions == {"aborted": set(), "cut": set(), **{name: {name} for name in TWO_CALLERS_OUTCOMES}}


def test_names_stay_text(gimlet, tmp_path):
    folder = tmp_path / os.fsdecode(b"<&\"\xff\x01??*")
    folder.mkdir()
    (folder / "a.cpp").write_text("struct A { bool operator<(A) { throw this; } };\n"
                                  "int main() { A() < A(); }\n")
    source = f"{folder.name}/a.cpp"
    text = export(gimlet, "pnml", source)
    assert ElementTree.fromstring(text).tag == f"{NAMESPACE}pnml"
    assert reached_outcomes(text) == {"terminate <- <&\"\ufffd\ufffd??*/a.cpp:1"}
    assert spin(gimlet, source) == {"terminate <- <&\"\ufffd\x01??*/a.cpp:1"}


@pytest.mark.parametrize("options, message", [
    ("--format promela --properties q.xml", "add --format pnml"),
    ("--format pnml --function main", "whole programs"),
    ("--format pnml --depth -1", "--depth takes"),
    ("--format pnml -o net.pnml --properties missing/q.xml", "missing/q.xml: cannot write"),
])
def test_bad_options_write_nothing(gimlet, write, tmp_path, options, message):
    write("a.cpp", TWO_CALLERS)
    done = gimlet("net", "a.cpp", *options.split())
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.cpp"]
