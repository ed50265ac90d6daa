"""Uses the HTML report in Chromium, as a reader would."""

import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import report_browser
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

PROGRAM = """
    struct Lost {};
    struct Found {};
    struct Never {};
    void unseen();
    void lose() { throw Lost(); }
    void find() { throw Found(); }
    void relay()
    {
        try { lose(); }
        catch (Lost &) { throw; }
    }
    void again() { throw; }
    int main(int argc, char **)
    {
        try { find(); }
        catch (Found &) { unseen(); }
        catch (Never &) {}
        if (argc > 1)
            again();
        relay();
    }
"""
HOSTILE = "</script><!--<script><img src=x onerror=document.title=1>\"'&amp;\\N@@data@@"


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, path, address=""):
        self.browser.get("about:blank")
        self.browser.get(path.as_uri() + address)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)", selector)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def await_heading(self, text):
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: text in self.texts("#details h2")[0])

    def line(self):
        return int(self.texts(".line.current .number")[0])

    def token_place(self):
        """The id of the place that the token comes to rest in."""
        return self.browser.execute_script("""
            const token = document.getElementById("token");
            token.getAnimations().forEach(animation => animation.finish());
            const inner = token.getBoundingClientRect();
            return [...document.querySelectorAll(".place")].find(place => {
                const outer = place.getBoundingClientRect();
                return outer.left < inner.left && inner.right < outer.right &&
                    outer.top < inner.top && inner.bottom < outer.bottom;
            }).id""")


@pytest.fixture(scope="module")
def browser():
    with report_browser.start() as started:
        yield started


@pytest.fixture
def page(browser):
    yield Page(browser)
    assert browser.get_log("browser") == []


def report(gimlet, command, *args, status=1, **options):
    done = gimlet(command, *args, "--format", "html", "-o", "report.html", **options)
    assert done.returncode == status, done.stderr
    return gimlet.folder / "report.html", done.stderr


def data_of(path):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', path.read_text(), re.S)[1])


def test_filter_follow_links_and_step(gimlet, write, page):
    write("a.cpp", PROGRAM)
    page.open(report(gimlet, "throws", "a.cpp", "--unknown=quiet")[0])
    assert page.texts("#list .tag") == ["terminate-uncaught", "terminate-rethrow", "dead-catch"]
    assert "1 unknown" in page.one("#notices").text
    Select(page.one("#tag")).select_by_value("dead-catch")
    assert page.texts("#list .where") == ["a.cpp:17"]
    Select(page.one("#tag")).select_by_value("")
    Select(page.one("#trigger")).select_by_value("input")
    assert page.texts("#list .tag") == ["terminate-uncaught", "terminate-rethrow"]
    Select(page.one("#trigger")).select_by_value("")

    page.one("#source").find_element(By.LINK_TEXT, "a.cpp:16").click()
    page.await_heading("catch (Found) in main")
    assert page.line() == 16
    page.one("#details").find_element(By.LINK_TEXT, "a.cpp:6").send_keys(Keys.ENTER)
    page.await_heading("Found in find")
    assert page.line() == 6

    page.one("#tabs a").send_keys(Keys.ENTER)
    page.await_heading("'Lost' is thrown")
    page.press("j")
    page.await_heading("'throw;'")
    page.press("/", "lost relay", Keys.ENTER)
    page.await_heading("'Lost' is thrown")
    assert page.texts("#count") == ["1 of 3"]
    path = gimlet.json("throws", "a.cpp", "--unknown=quiet")["findings"][0]["path"]
    places = []
    for step in path:
        assert page.line() == step["line"]
        assert page.texts("#steps [aria-current] span")[0] == step["message"]
        places.append(page.token_place())
        page.press("n")
    assert len(set(places)) == len(path) > 4
    page.press(Keys.ARROW_LEFT)
    page.one("#back").click()
    assert page.token_place() == places[-3]

    light = page.one("body").value_of_css_property("background-color")
    page.one("#theme").send_keys(Keys.SPACE)
    assert page.one("body").value_of_css_property("background-color") != light


def test_each_step_is_at_the_transition_of_its_line(gimlet, write):
    write("a.cpp", PROGRAM)
    data = data_of(report(gimlet, "throws", "a.cpp")[0])
    fired = []
    for finding in data["findings"][:2]:
        picture = finding["picture"]
        svg = ElementTree.fromstring(data["pictures"][picture["index"]])
        nodes = {node.get("id"): node for node in svg.iter()}
        for step, stop in zip(finding["path"], picture["stops"], strict=True):
            if step["message"].startswith("outside data") or step["message"].endswith("is true"):
                assert stop == picture["stops"][0]
                continue
            bar = nodes[f"n{picture['trail'][stop - 1]}"]
            name, place = (text.text for text in bar.findall("{*}text")[-2:])
            assert place == f"a.cpp:{step['line']}"
            fired.append(name)
    assert fired == ["throw Lost", "unwind lose", "offer Lost", "unwind Lost", "unwind relay",
                     "terminate-uncaught", "terminate-rethrow", "call again"]


def test_hostile_names_stay_text(gimlet, tmp_path, page):
    name = os.fsdecode(HOSTILE.encode() + b"\xff.cpp")
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).write_bytes(
        b"template <class> struct E {}; // " + HOSTILE.encode() + b"\xff\r\n"
        b"bool operator<(E<int>, E<int>) { throw E<E<char>>(); }\r\n"
        b"int main() { return E<int>() < E<int>(); }\r\n")
    page.open(report(gimlet, "throws", name)[0])
    assert page.texts("#source .pane-title") == [HOSTILE + "\ufffd.cpp"]
    assert page.texts(".line code")[0].endswith(HOSTILE + "\ufffd")
    assert page.line() == 2
    assert "operator<" in page.texts("svg text")
    assert page.texts("img") == [] and len(page.texts("script")) == 2
    assert page.browser.title == "gimlet throws"


def test_without_graphviz_and_with_sources_changed_or_gone(gimlet, write, tmp_path, page):
    write("a.cpp", PROGRAM)
    write("b.cpp", "volatile int n; void unseen() { if (n) throw 1; }\n")
    assert gimlet("extract", "a.cpp", "b.cpp", "-o", "all.gim").returncode == 0
    write("a.cpp", "// shorter\n")
    (tmp_path / "b.cpp").unlink()
    path, complaint = report(gimlet, "throws", "all.gim", env={"PATH": str(tmp_path)})
    assert "no pictures" in complaint and "graphviz" in complaint
    page.open(path)
    assert "no pictures" in page.one("#notices").text
    assert not page.one("#picture").is_displayed()
    assert "has changed" in page.one(".trouble").text
    page.press("n")
    assert page.one("#progress").text.startswith("Step 2 ")
    page.press("/", "b.cpp", Keys.ENTER)
    page.await_heading("'int'")
    assert "could not be read" in page.one(".trouble").text


def test_prebuilt_libraries_and_unknown_calls(gimlet, write, tmp_path, page):
    write("foo.cpp", "struct Bad {}; void parse(int n) { if (n) throw Bad(); }")
    write("a.cpp", """
        void parse(int), unseen();
        int main(int argc, char **) {
            parse(argc);
            unseen();
        }""")
    subprocess.run(["g++", "-shared", "-fPIC", "-s", "foo.cpp", "-o", "libfoo.so"], cwd=tmp_path, check=True)
    done = gimlet("throws", "a.cpp", "--format", "html", "-o", "report.html", "--", "-L.", "-lfoo")
    assert done.returncode == 1, done.stderr
    page.open(tmp_path / "report.html")
    assert page.texts("#list .tag") == ["terminate-uncaught", "unknown-call"]
    assert re.search(r"Read as machine code: .*libfoo\.so", page.one("#notices").text)
    page.press("j")
    page.await_heading("'unseen' is unknown")
    assert page.line() == 4

    path, _ = report(gimlet, "throws", "libfoo.so", status=0)
    assert [file["text"] for file in data_of(path)["files"]] == [None]
    page.open(path)
    page.await_heading("parse(int)")
    assert "machine code" in page.one(".trouble").text
    page.one("#details").find_element(By.PARTIAL_LINK_TEXT, "libfoo.so").click()
    page.await_heading("Bad in parse")
    assert ":0" not in page.one("#main").text


def test_allocs_of_an_incomplete_run(gimlet, write, page):
    write("a.c", """
        #include <stdlib.h>
        struct node { struct node *next; long value; };
        void *get(size_t size) { return malloc(size); }
        struct node *good(void) { return get(sizeof(struct node)); }
        struct node *bad(void) { struct node *n = get(sizeof n); return n; }
    """)
    write("broken.c", "int f( {\n")
    page.open(report(gimlet, "allocs", "a.c", "broken.c", "--keep-going", status=2)[0])
    assert re.match(r"Incomplete: 1 input .*broken\.c", page.one("#notices").text)
    assert page.line() == 5
    page.one("#tabs").find_element(By.PARTIAL_LINK_TEXT, "Wrappers").click()
    page.await_heading("get (size: size)")
    page.one("#details").find_element(By.LINK_TEXT, "a.c:4").click()
    page.await_heading("struct node, from get in good")
    page.one("#details").find_element(By.LINK_TEXT, "struct node").click()
    page.await_heading("struct node (")
    assert "a.c:4" in page.texts("#details a")


def test_missing_assets_leave_no_file(gimlet, write, tmp_path):
    write("a.c", "int main(void) { return 0; }\n")
    assert gimlet("extract", "a.c", "-o", "a.gim").returncode == 0
    share = tmp_path / "share" / "gimlet"
    shutil.copytree(gimlet.binary.parent / "share" / "gimlet", share)
    (share / "report" / "page.css").unlink()
    gimlet.binary = shutil.copy(gimlet.binary, tmp_path)
    path, complaint = report(gimlet, "throws", "a.gim", status=2)
    assert "page.css" in complaint and not path.exists()
