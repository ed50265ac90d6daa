"""--verify says what it checked, and notices a difference."""

import pytest


def verify(gimlet, write, body, *arguments):
    write("a.c", "int printf(const char *, ...), getchar(void), getpid(void);\n" + body)
    return gimlet("recover", "a.c", "--verify", *arguments)


def test_both_programs_read_the_input(gimlet, write):
    write("in", "A")
    done = verify(gimlet, write, "int main(void) { return getchar(); }", "--stdin", "in")
    assert done.returncode == 0 and "both programs ran" in done.stderr and "exit status 65" in done.stderr


def test_the_first_difference_is_shown(gimlet, write):
    done = verify(gimlet, write, r'int main(void) { printf("same\npid %d\n", getpid()); return 0; }')
    assert done.returncode == 1 and "line 2" in done.stderr and "recovered: pid" in done.stderr


@pytest.mark.parametrize("body, reason", [
    ("int one(void) { return 1; }", "no main program"),
    ("int absent(void); int main(void) { return absent(); }", "does not link"),
])
def test_part_of_a_program_is_only_compiled(gimlet, write, body, reason):
    done = verify(gimlet, write, body)
    assert done.returncode == 0 and "verified only" in done.stderr and reason in done.stderr


def test_an_endless_program_is_stopped(gimlet, write):
    done = verify(gimlet, write, "int sleep(int); int main(void) { for (;;) sleep(1); }", "--time-limit", "1")
    assert done.returncode == 2 and "did not end within 1 s" in done.stderr


def test_flags_for_reading_the_source_apply_once(gimlet, write):
    write("a.f90", "x = 1.0/3\nprint *, x\nend\n")
    done = gimlet("recover", "a.f90", "--verify", "--", "-ffree-form", "-fdefault-real-8")
    assert done.returncode == 0 and "(1 line)" in done.stderr
