"""Uses the timeline of passes in Chromium."""

import report_browser
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

SOURCE = """
    subroutine scale(a, b, n, s, t)
      real :: a(n), b(n)
      do i = 1, n ! </script><b>
        a(i) = a(i) + s*t*b(i)
      end do
    end
    subroutine shaped(a)
      real :: a(:)
      a(1) = 0
    end
"""


def test_a_reader_steps_through_the_passes(gimlet, write, tmp_path):
    write("a.f90", SOURCE)
    done = gimlet("recover", "a.f90", "--format", "html", "-o", "a.html", "--", "-O3")
    assert done.returncode == 0, done.stderr
    with report_browser.start() as browser:
        def texts(selector):
            return [found.text for found in browser.find_elements(By.CSS_SELECTOR, selector)]

        def press(keys):
            ActionChains(browser).send_keys(keys).perform()

        browser.get((tmp_path / "a.html").as_uri())
        passes = texts("#list b")
        press("j" * passes.index("lim2"))
        assert texts("#step") == ["scale after lim2"]
        assert any("S*T*B(I)" in line for line in texts(".removed"))
        browser.find_elements(By.CSS_SELECTOR, ".added")[-1].click()
        assert "a(i) = a(i)" in texts("#source .current")[0]
        press("c")
        assert not texts(".removed")
        press("j" * (passes.index("vect") - passes.index("lim2")))
        assert any("</script><b>" in line and "loop vectorized" in line for line in texts("#source .line"))
        assert any("loop vectorized" in note for note in texts("#recovered .remark"))
        press("n")
        assert "cannot be recovered" in texts("#recovered")[0]
        assert browser.get_log("browser") == []
