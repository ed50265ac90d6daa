"""Templates: their pictures, mistakes in them, and the shipped set `no-exceptions`."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]
SVG = "{http://www.w3.org/2000/svg}"


def content(svg):
    """Every node and arc with its text. The layout varies with Graphviz and the fonts."""
    return sorted((group.findtext(f"{SVG}title"), [text.text for text in group.iter(f"{SVG}text")])
                  for group in ElementTree.fromstring(svg).iter(f"{SVG}g")
                  if group.get("class") in ("node", "edge"))


def draw(gimlet, name, *options):
    return gimlet("net", "--template", name, "--format", "svg", *options)


def test_the_manual_has_a_current_picture_of_each_template(gimlet):
    names = {path.stem for path in ROOT.glob("share/templates/*.net")}
    pictures = {path.stem: path for path in ROOT.glob("docs/pictures/templates/*.svg")}
    manual = (ROOT / "docs/templates.md").read_text()
    assert set(pictures) == names
    for name, path in pictures.items():
        assert f"(pictures/templates/{name}.svg)" in manual
        assert content(draw(gimlet, name).stdout) == content(path.read_bytes()), name


def test_an_overridden_template_is_drawn(gimlet, write):
    write("mine/throw.net", "access raise in\ntransition hurl in -> raise when idle do raise\n")
    assert content(draw(gimlet, "throw", "--templates", "mine").stdout) == [
        ("p0", ["in"]), ("p0->t0_0:n", []), ("p1", ["raise"]), ("t0_0", ["hurl", "[idle]", "raise"]),
        ("t0_0:s->p1", [])]


@pytest.mark.parametrize("line, cause", [
    ("arc in raise", "unexpected `arc`"),
    ("place in", "place `in` is declared twice"),
    ("place a<b", "`a<b` is not a name"),
    ("place 'open", "a quote is not closed"),
    ("transition", "expected `transition NAME"),
    ("transition throw in raise", "expected `->`"),
    ("transition throw -> raise", "the transition needs an input place"),
    ("transition throw in -> raise when tired", "`when` takes one of: matches"),
    ("transition throw in -> raise do raise do doom", "unexpected `do`"),
    ("transition throw in -> raise abort now", "`abort` takes a rule"),
    ("transition throw in -> raise accept leave", "`accept leave` has no output places"),
])
def test_a_mistake_gets_file_line_and_cause(gimlet, write, line, cause):
    write("mine/throw.net", f"# Mine.\naccess in raise\n{line}\n")
    done = draw(gimlet, "throw", "--templates", "mine")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"mine/throw.net:3: {cause}" in done.stderr


@pytest.mark.parametrize("templates", ["no-exceptions", ROOT / "share/templates/no-exceptions"])
def test_without_exceptions_every_reachable_throw_aborts(gimlet, write, templates):
    write("system/box.h", """
        inline void check(int key) { if (key == 2) throw key; }
        inline void open_box(int key) { try { check(key); } catch (...) {} }
    """)
    write("main.cpp", """
        #include <box.h>
        namespace std { [[noreturn]] void __throw_out_of_range(const char *); }
        void work(int key) {
            if (key == 1) throw 1;
            open_box(key);
            if (key == 3) std::__throw_out_of_range("key");
        }
        int main(int count, char **) {
            try { try { work(count); } catch (int) { throw 2.0; } } catch (...) {}
        }
    """)
    flags = ["--", "-isystem", "system"]
    assert gimlet.json("throws", "main.cpp", *flags)["findings"] == []
    report = gimlet.json("throws", "main.cpp", "--templates", templates, *flags)
    aborts = [(each["line"], each["rule"]) for each in report["findings"]
              if each["rule"].startswith("terminate")]
    assert aborts == [(line, "terminate-throw") for line in (4, 5, 6)]
    for throw in report["throws"]:
        assert throw["handlers"] == []
        assert [end["line"] for end in throw["terminates"]] == ([throw["line"]] if throw["line"] != 9 else [])
