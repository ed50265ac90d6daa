"""Uses the HTML report in Chromium, as a reader would."""

import json
import os
import re
import shlex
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
# The path of `Deep` is too long for its pane, and `main` has two exits. `Full` aborts in a destructor too.
SHOP = {
    "lib/stock.cpp": """
        struct Deep {};
        struct Full {};
        template <int N> void dig(int n) { dig<N - 1>(n); }
        template <> void dig<0>(int n) { if (n > 3) throw Deep(); }
        void count(int n) { dig<20>(n); }
        void store(int n) { if (n > 4) throw Full(); }
    """,
    "lib/till.cpp": """
        void store(int);
        struct Till { int n; ~Till(); };
        Till::~Till() { store(n); }
        void pay(int n) { Till till{n}; }
    """,
    "app/main.cpp": """
        void count(int), store(int), pay(int);
        int main(int argc, char **argv)
        {
            count(argv[1][0]);
            store(argv[1][1]);
            try { pay(argc); } catch (int) {}
        }
    """,
}
DATA = r'(?<=type="application/json">)[^<]*'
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

    def until(self, condition):
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def await_heading(self, text):
        self.until(lambda: text in self.texts("#details h2")[0])

    def choose(self, selector, value):
        Select(self.one(selector)).select_by_value(value)

    def follow(self, selector, text):
        self.one(selector).find_element(By.PARTIAL_LINK_TEXT, text).click()

    def search(self, words):
        """The places of the rows that have the words."""
        self.one("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE, words)
        return self.texts("#list .where")

    def address(self):
        return self.browser.execute_script("return location.hash")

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
        started.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                {"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": False})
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
    return json.loads(re.search(DATA, path.read_text())[0])


@pytest.fixture(scope="module")
def made():
    return {}


@pytest.fixture
def shop(gimlet, write, tmp_path, made):
    """The report of SHOP, which is written once. Its folder is the source root, and has the .gim file."""
    if not made:
        root = tmp_path / "shop"
        sources = [write(f"shop/{name}", text) for name, text in SHOP.items()]
        assert gimlet("extract", *sources, "-o", root / "shop.gim").returncode == 0
        done = gimlet("throws", root / "shop.gim", "--source-root", root, "-o", root / "report.html")
        assert done.returncode == 1, done.stderr
        made["shop"] = root / "report.html"
    return made["shop"]


def test_paths_start_at_the_root_which_names_the_page(shop, page):
    page.open(shop, "#files")
    assert page.browser.title == "shop: gimlet throws" and page.one("#title").text.startswith("shop ")
    assert sorted(page.texts("#list .row-text")) == sorted(SHOP)
    assert str(shop.parent) not in shop.read_text() and "--source-root" not in page.one("#notices").text


def test_search_and_filter_cover_the_places_of_steps(shop, page):
    page.open(shop, "#findings")
    assert page.search("main.cpp:4") == page.search("(n > 3) throw") == ["lib/stock.cpp:4"]
    page.search("")
    page.choose("#file", "lib/till.cpp")
    assert page.texts("#list .tag") == ["terminate-noexcept"]
    assert page.texts("#list .where") == ["lib/stock.cpp:6"]


def test_links_outlast_other_findings_and_say_what_is_gone(gimlet, shop, tmp_path, page):
    stored = (shop.parent / "shop.gim", "--source-root", shop.parent)
    findings = gimlet.json("throws", *stored)["findings"]
    by_rule = {finding["rule"]: f"#findings/{finding['fingerprint']}" for finding in findings}
    page.open(shop, "#findings")
    links = [a.get_dom_attribute("href") for a in page.browser.find_elements(By.CSS_SELECTOR, "#list a")]
    assert sorted(links) == sorted(f"#findings/{finding['fingerprint']}" for finding in findings)

    assert gimlet("throws", *stored, "--write-baseline", "accepted").returncode == 0
    baseline = json.loads((tmp_path / "accepted").read_text())
    baseline["findings"] = [entry for entry in baseline["findings"] if entry["rule"] == "terminate-uncaught"]
    (tmp_path / "accepted").write_text(json.dumps(baseline))
    later, _ = report(gimlet, "throws", *stored, "--baseline", "accepted")
    page.open(later, by_rule["terminate-noexcept"])
    page.await_heading("Till::~Till")
    page.open(later, by_rule["terminate-uncaught"])
    page.await_heading("This finding is gone")
    assert "the baseline accepts it" in page.one("#details").text
    for address in ("#findings/0123456789abcdef:1?step=3", "#findings/0", "#findings/%zz"):
        page.open(later, address)
        page.await_heading("This finding is gone")
        assert "It was fixed" in page.one("#details").text and not page.one("#source").is_displayed()
    page.press("j")
    page.until(page.one("#source").is_displayed)


def test_back_and_reload_keep_the_search_filter_and_step(shop, page):
    def state():
        return ([page.one(name).get_property("value") for name in ("#search", "#tag", "#file")],
                page.texts("#count, #details h2, #progress, .line.current .number"))

    page.open(shop, "#findings")
    page.choose("#tag", "terminate-uncaught")
    page.choose("#file", "app/main.cpp")
    page.press("/", "full store", Keys.ENTER)
    page.await_heading("'Full'")
    page.press("nn")
    chosen = state()
    assert chosen[0] == ["full store", "terminate-uncaught", "app/main.cpp"]
    assert chosen[1][1].startswith("Step 3 ")
    page.browser.refresh()
    assert state() == chosen
    page.follow("#tabs", "Handlers")
    page.await_heading("catch (int)")
    assert state()[0] == ["", "", ""]
    page.browser.back()
    page.await_heading("'Full'")
    assert state() == chosen


def test_next_stays_under_the_pointer(shop, page):
    page.open(shop, "#findings?search=deep")
    assert page.browser.execute_script("return [innerWidth, innerHeight]") == [1280, 800]
    count, place = len(page.texts("#steps li")), page.one("#forward").rect
    assert count > 20
    pointer = ActionChains(page.browser, duration=0).move_to_element(page.one("#forward"))
    for _ in range(count - 1):
        pointer.click()
    pointer.perform()
    assert page.one("#progress").text == f"Step {count} of {count}"
    step, pane = page.one("#steps [aria-current]").rect, page.one("#details").rect
    assert pane["y"] < step["y"] and step["y"] + step["height"] <= pane["y"] + pane["height"]
    page.search("noexcept" + Keys.ENTER)
    page.await_heading("Till::~Till")
    assert page.one("#forward").rect == place


def test_shortcuts_work_after_a_filter_and_escape_leaves_the_search(shop, page):
    page.open(shop, "#findings")
    page.one("#tag").send_keys(Keys.ARROW_DOWN * 3)
    assert page.browser.switch_to.active_element == page.one("#tag")
    page.press("jj")
    page.await_heading("'Full'")
    page.press("n", Keys.ARROW_RIGHT, "p")
    assert page.one("#progress").text.startswith("Step 2 ")
    assert page.one("#tag").get_property("value") == "terminate-uncaught"
    page.press("/", "in", Keys.ESCAPE, "n")
    assert page.one("#search").get_property("value") == "in"
    assert page.one("#progress").text.startswith("Step 3 ")


def test_a_finding_has_its_rules_page(gimlet, shop, page):
    page.open(shop, "#findings?tag=dead-catch")
    assert "Correct the type" in page.one("#remedy").text
    assert "--explain FILE:LINE" in page.texts("#remedy code")
    page.one("#rule summary").click()
    source = (gimlet.binary.parent / "share/gimlet/rules/dead-catch.md").read_text()
    shown = f"{page.one('#rule').text} {page.one('#remedy').text}"
    assert shown.split() == ["About", *re.sub("```cpp|[`#]", "", source).split()]


def test_boundaries_lead_and_link_to_their_findings(shop, page):
    page.open(shop)
    assert page.texts("#tabs [aria-current]") == ["Boundaries 2"]
    assert page.one("#summary").text == "2 boundaries with 3 findings, and 1 other finding."
    assert page.texts("#list .row-text") == ["main: 2 findings, 2 exits", "Till::~Till: 1 finding, 1 exit"]
    assert page.texts("#steps .excerpt") == ["count(argv[1][0]);", "store(argv[1][1]);"]
    assert page.texts("#steps .where") == ["app/main.cpp:4", "app/main.cpp:5"]
    assert "Catch 'Deep' and 'Full' around both" in page.one("#remedy").text and page.texts(".mark") == []
    page.press("n")
    assert page.line() == 5 and "exit of main" in page.one(".line.current").text
    page.follow("#advice", "lib/stock.cpp:4")
    page.await_heading("'Deep'")
    assert "does not clear it" in page.one("#unconfirmed").text
    page.follow("#advice", "app/main.cpp:2")
    page.await_heading("main: 2 findings")
    assert page.search("main.cpp:5") == page.search("stock.cpp:4") == ["app/main.cpp:2"]
    page.search("")
    page.choose("#file", "lib/till.cpp")
    assert page.texts("#list .tag") == ["terminate-noexcept"]
    page.follow("#summary", "1 other")
    page.await_heading("no exception reaches")
    assert page.texts("#list .tag") == ["dead-catch"]
    page.choose("#mark", "")
    assert page.search("main.cpp:2 full uncaught") == ["lib/stock.cpp:6"]


def test_an_exit_that_the_baseline_lacks_is_marked(gimlet, write, page):
    head = "void port(int n) { if (n > 1) throw n; }\nint main(int n, char **v) {\n    port(n);\n"
    write("a.cpp", head + "}\n")
    assert gimlet("throws", "a.cpp", "--write-baseline", "accepted").returncode == 0
    write("a.cpp", head + "    port(v[1][0]);\n}\n")
    page.open(report(gimlet, "throws", "a.cpp", "--baseline", "accepted")[0], "#boundaries?mark=new")
    assert [entry.startswith("new") for entry in page.texts("#steps li")] == [False, True]
    page.follow("#advice", "a.cpp:1")
    page.await_heading("'int'")
    assert page.one("#news").text.endswith(" a.cpp:4.")


def test_confirmed_and_unpredicted_findings_stand_out(shop, tmp_path, page):
    """A search takes long, so the page is given what one would add."""
    data = data_of(shop)
    script = {"path": "found/it's.sh", "text": "#!/bin/sh\n# " + HOSTILE}
    confirmed = next(finding for finding in data["findings"] if finding["rule"] == "terminate-noexcept")
    confirmed["reproducer"] = script
    data["findings"].append({**confirmed, "rule": "unpredicted-abort", "fingerprint": None, "exits": []})
    text = json.dumps(data).replace("<", "\\u003c")
    (tmp_path / "a.html").write_text(re.sub(DATA, lambda _: text, shop.read_text(), count=1))
    page.open(tmp_path / "a.html")
    assert page.texts("#list .mark") == ["confirmed"]
    page.follow("#summary", "2 confirmed")
    page.until(lambda: page.texts("#count") == ["2 of 5"])
    assert page.texts("#list .tag:first-child") == ["unpredicted-abort", "terminate-noexcept"]
    command, shown = page.texts("#reproducer pre")
    assert shlex.split(command) == ["./found/it's.sh", "PROGRAM"] and shown == script["text"]
    assert "no sandbox" in page.one("#reproducer").text
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                                 {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.follow("#reproducer", "Save a copy")
    saved = tmp_path / "it's.sh"
    page.until(lambda: saved.exists() and saved.read_text() == script["text"])
    page.follow(".alarm", "1 abort")
    page.until(lambda: page.texts("#count") == ["1 of 5"])


def test_filter_follow_links_and_step(gimlet, write, page):
    write("a.cpp", PROGRAM)
    page.open(report(gimlet, "throws", "a.cpp", "--unknown=quiet")[0], "#findings")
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

    page.one("#tabs a[href='#findings']").send_keys(Keys.ENTER)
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
    page.open(report(gimlet, "throws", name)[0], "#findings")
    assert page.texts("#source .pane-title") == [HOSTILE + "\ufffd.cpp"]
    assert page.texts(".line code")[0].endswith(HOSTILE + "\ufffd")
    assert page.line() == 2
    assert "operator<" in page.texts("svg text")
    assert page.texts("img") == [] and len(page.texts("script")) == 2
    assert page.browser.title == f"{tmp_path.name}: gimlet throws"
    page.follow("#tabs", "Throws")
    page.await_heading("E<E<char>")
    Select(page.one("#file")).select_by_index(1)
    page.browser.refresh()
    page.await_heading("E<E<char>")
    assert page.one("#file").get_property("value") == HOSTILE + "\ufffd.cpp" and page.texts("img") == []


def test_without_graphviz_and_with_sources_changed_or_gone(gimlet, write, tmp_path, page):
    write("a.cpp", PROGRAM)
    write("b.cpp", "volatile int n; void unseen() { if (n) throw 1; }\n")
    assert gimlet("extract", "a.cpp", "b.cpp", "-o", "all.gim").returncode == 0
    write("a.cpp", "// shorter\n")
    (tmp_path / "b.cpp").unlink()
    path, complaint = report(gimlet, "throws", "all.gim", env={"PATH": str(tmp_path)})
    assert "no pictures" in complaint and "graphviz" in complaint
    page.open(path, "#findings")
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
    page.open(tmp_path / "report.html", "#findings")
    assert page.texts("#list .tag") == ["terminate-uncaught", "unknown-call"]
    assert re.search(r"Read as machine code: (.*, )?libfoo\.so", page.one("#notices").text)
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


def test_allocs_charts_a_heap_profile(gimlet, write, page):
    write("a.c", """
        #include <stdlib.h>
        long *numbers(size_t n) { return malloc(n * sizeof(long)); }
        short *halves(size_t n) { return malloc(n * sizeof(short)); }
    """)
    write("run", "\n".join(["v 10400 3", "s 1 a", "s 3 a.c", "s 7 numbers", "s 6 halves", "i 1 1 3 2 2",
                            "i 2 1 4 2 3", "t 1 0", "t 2 0", "a 640 1", "a 12d 2", "a 63 0", "+ 0", "+ 1",
                            "+ 2", "- 0", "# ips: 2\n"]))
    page.open(report(gimlet, "allocs", "a.c", "--profile", "run", status=0)[0])
    assert "95.0% of the peak of 2000 bytes" in page.one("#notices").text
    page.one("#tabs").find_element(By.PARTIAL_LINK_TEXT, "Heap").click()
    page.await_heading("long (1,600 bytes at the peak)")
    bars = page.browser.find_elements(By.CSS_SELECTOR, ".chart progress")
    assert [bar.get_property("position") for bar in bars] == [1600 / 2000, 301 / 2000, 99 / 2000]
    page.one(".chart").find_element(By.LINK_TEXT, "short").click()
    page.await_heading("short (301 bytes")
    assert page.line() == 3
    assert "301 bytes are no whole number of 'short'" in page.one("#main").text


def test_allocs_of_an_incomplete_run(gimlet, write, tmp_path, page):
    write("a.c", """
        #include <stdlib.h>
        struct node { struct node *next; long value; };
        void *get(size_t size) { return malloc(size); }
        struct node *good(void) { return get(sizeof(struct node)); }
        struct node *bad(void) { struct node *n = get(sizeof n); return n; }
    """)
    write("broken.c", "int f( {\n")
    path, _ = report(gimlet, "allocs", tmp_path / "a.c", tmp_path / "broken.c", "--keep-going", status=2)
    assert str(tmp_path) not in path.read_text()
    page.open(path)
    assert page.browser.title == f"{tmp_path.name}: gimlet allocs"
    assert "sizeof" in page.one("#remedy").text and "alloc-pointer-size" in page.one("#rule").text
    page.choose("#tag", "alloc-pointer-size")
    assert re.fullmatch(r"#findings/[0-9a-f]{16}:1\?tag=alloc-pointer-size", page.address())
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
