"""`gimlet net --reduce`: a smaller net with the same verdicts."""

import pytest
from coloured_oracle import ABORT, Net, exported
from program_oracle import predicted_pairs, write_program

CALLEES = """
    int total;
    struct Guard { ~Guard() { total++; } };
    void count(int n) { for (int i = 0; i < n; i++) if (i % 3) total++; else count(n - 1); }
    void guarded(int n) noexcept { Guard guard; count(n); }
    void forever() { for (;;) total++; }
    void fail() { throw 1; }
    int main(int n, char **) {
        guarded(n);
        if (n > 2) { forever(); throw 'c'; }
        fail();
    }
"""

EDITS = {
    "action": "access in out\nplace gone\ntransition step in -> out\n"
              "transition fail in -> gone abort terminate-step\n",
    "branch": "access in then else\ntransition then in -> then when handling\ntransition else in -> else\n",
    "loop": "access in body out\ntransition repeat in -> body\n",
    "call": "access in out\nplace waiting\ntransition call in -> waiting join enter\n"
            "transition skip waiting -> out\n",
    "throw": "access in raise\nplace gone\ntransition throw in -> gone abort terminate-throw\n",
}


@pytest.mark.parametrize("seed", (10, 11, 13, 14))
def test_generated_programs_keep_their_verdicts(gimlet, tmp_path, seed):
    inputs = [*write_program(seed, tmp_path), "--", "-w"]
    reduced = Net(exported(gimlet, "--reduce", *inputs))
    assert reduced.outcomes() == predicted_pairs(gimlet.json("throws", *inputs))


def test_quiet_callees_go_and_one_that_never_returns_ends_its_path(gimlet, write):
    source = write("a.cpp", CALLEES)
    nets = gimlet.json("net", "--reduce", source)["nets"]
    assert {net["name"].partition("(")[0] for net in nets} == {"loader", "main", "fail"}
    assert not any(name in net["templates"] for net in nets for name in ("branch", "loop", "cleanup"))
    assert Net(exported(gimlet, "--reduce", source)).outcomes() == {("a.cpp:6", ABORT)}


@pytest.mark.parametrize("template", EDITS)
def test_edited_templates_keep_their_verdicts(gimlet, write, template):
    inputs = ["--templates", write(f"edited/{template}.net", EDITS[template]).parent, write("a.cpp", CALLEES)]
    whole, reduced = (Net(exported(gimlet, *options, *inputs)) for options in ([], ["--reduce"]))
    assert reduced.outcomes() == whole.outcomes()
    assert len(reduced.inputs) < len(whole.inputs)
