"""`gimlet net --format svg`: what each view draws."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]
SVG = "{http://www.w3.org/2000/svg}"

ROUTES = """
    struct Guard { ~Guard(); };
    void fail(int key) {
        if (key == 1) throw 1;
        if (key == 2) throw 2.0;
        if (key == 3) throw 'c';
    }
    void again() { throw; }
    void relay(int key) {
        try { Guard guard; fail(key); }
        catch (int) {}
        catch (double) { again(); }
    }
    void never() { throw 4; }
    int main(int count, char **) {
        try { relay(count); }
        catch (double) {}
    }
"""


def draw(gimlet, *args):
    done = gimlet("net", "--format", "svg", *args)
    assert (done.returncode, done.stderr) == (0, "")
    return ElementTree.fromstring(done.stdout)


def labels(picture, kind, prefix=""):
    """The lines of text of each cluster or node whose id starts with the prefix."""
    found = [[text.text for text in group.iter(f"{SVG}text")] for group in picture.iter(f"{SVG}g")
             if group.get("class") == kind and group.findtext(f"{SVG}title").startswith(prefix)]
    return sorted(filter(None, found))


def frames(picture):
    return {lines[0] for lines in labels(picture, "cluster")}


@pytest.mark.parametrize("line, nets, ends", [
    (3, {"fail", "relay", "relay: catch (int)"}, {"catch int"}),
    (4, {"fail", "relay", "relay: catch (int)", "relay: catch (double)", "again", "main",
         "main: catch (double)"}, {"catch double"}),
    (5, {"fail", "relay", "relay: catch (int)", "relay: catch (double)", "main", "main: catch (double)",
         "loader"}, {"uncaught"}),
    (7, {"again", "relay: catch (double)", "relay", "main", "main: catch (double)"}, {"catch double"}),
])
def test_a_throw_draws_only_what_it_reaches(gimlet, write, line, nets, ends):
    write("routes.cpp", ROUTES)
    picture = draw(gimlet, "routes.cpp", "--throw", f"routes.cpp:{line}")
    bars = labels(picture, "node", "t")
    assert frames(picture) == nets
    assert {bar[0] for bar in bars if {"handle", "abort"} & set(bar)} == ends
    assert [bar[-1] for bar in bars if "raise" in bar] == ([f"routes.cpp:{line}"] if line != 7 else [])
    # Only an exception that no handler awaits may skip the destructors.
    assert any("doom" in bar for bar in bars) == (ends == {"uncaught"})
    assert any(bar[0] == "unwind double" for bar in bars) == (line in (4, 7))


@pytest.mark.parametrize("options, message", [
    (["--throw", "routes.cpp:13"], "routes.cpp:13: nothing that the program can reach throws"),
    (["--throw", "routes.cpp"], "--throw takes FILE:LINE"),
    (["--throw", "routes.cpp:3", "--function", "fail"], "only one of"),
    (["--throw", "routes.cpp:3", "--flat"], "no --flat"),
    (["--template", "nothing"], "no template is named 'nothing'"),
])
def test_a_bad_view_is_an_error(gimlet, write, options, message):
    write("routes.cpp", ROUTES)
    done = gimlet("net", "routes.cpp", "--format", "svg", *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_library_nets_are_boxes_unless_asked_for(gimlet, write):
    write("system/box.h", "inline int open_box(int key) { if (key) throw key; return 0; }")
    write("main.cpp", "#include <box.h>\nint main(int count, char **) { return open_box(count); }")
    flags = ["--", "-isystem", "system"]
    picture = draw(gimlet, "main.cpp", *flags)
    assert frames(picture) == {"loader", "main"}
    assert labels(picture, "node", "n") == [["open_box", "box.h:1"]]
    assert frames(draw(gimlet, "main.cpp", "--library-nets", *flags)) == {"loader", "main", "open_box"}
    assert frames(draw(gimlet, "main.cpp", "--throw", "main.cpp:2", *flags)) == {"loader", "main"}


def test_a_large_net_is_refused_and_nothing_is_written(gimlet, write, tmp_path):
    calls = "leaf();" * 500
    write("large.cpp", f"int total; void leaf() {{ total++; }} int main() {{ {calls} }}")
    done = gimlet("net", "large.cpp", "--format", "svg", "-o", "large.svg", timeout=30)
    assert done.returncode == 2 and "too large" in done.stderr and "--function" in done.stderr
    assert not list(tmp_path.glob("large.svg*"))
    assert frames(draw(gimlet, "large.cpp", "--function", "leaf")) == {"leaf"}


def test_only_svg_needs_graphviz(gimlet, tmp_path):
    bare = {"PATH": str(tmp_path)}
    done = gimlet("net", "--template", "throw", "--format", "svg", env=bare)
    assert (done.returncode, done.stdout) == (2, "")
    assert "package graphviz" in done.stderr
    assert gimlet("net", "--template", "throw", "--format", "dot", env=bare).stdout.startswith("digraph")


def test_odd_names_stay_text(gimlet, write):
    write("odd.cpp", r"""
        #line 1 "<b>\"'&lt;\377\1.cpp"
        struct Key {};
        bool operator<(Key, Key) { throw 1; }
        bool odd() asm("\"</script>\"");
        bool odd() { return Key() < Key(); }
        int main() { return odd(); }
    """)
    titles = labels(draw(gimlet, "odd.cpp"), "cluster")
    assert ["operator<", "<b>\"'&lt;\ufffd\ufffd.cpp:2"] in titles
    assert any("</script>" in title[0] for title in titles)


def test_the_manuals_picture_is_current(gimlet):
    drawn = draw(gimlet, *sorted(ROOT.glob("examples/throws/*.cpp")), "--throw", "settings.cpp:10")
    kept = ElementTree.parse(ROOT / "docs/pictures/net.svg").getroot()
    assert labels(drawn, "node") == labels(kept, "node")
