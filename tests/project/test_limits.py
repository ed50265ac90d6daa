"""No stack depth follows the input's size, and an interrupt leaves no partial file."""

import os
import resource
import signal
import subprocess

import pytest
from deep_programs import call_chain, runs

STACK_BYTES = 1 << 20


@pytest.mark.skipif(os.environ.get("GIMLET_SANITIZED") == "1", reason="the sanitizers enlarge every frame")
@pytest.mark.parametrize("name, text, command, expected", runs(8000, 3000),
                         ids=[run[0] for run in runs(1, 1)])
def test_long_chains_need_little_stack(gimlet, name, text, command, expected):
    (gimlet.folder / name).write_text(text)
    exporter = ["--clang"] if "allocs" in command else []
    assert gimlet("extract", name, "-o", "a.gim", *exporter).returncode == 0
    done = gimlet(*command, "a.gim",
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, STACK_BYTES)))
    assert done.returncode in (0, 1) and expected in done.stdout, done.stderr


def test_a_signal_while_writing_leaves_no_file(gimlet, write, tmp_path):
    write("a.cpp", call_chain(200))
    assert gimlet("extract", "a.cpp", "-o", "a.gim").returncode == 0

    def limit_files():
        """The signal then comes in the middle of the output."""
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = subprocess.run([gimlet.binary, "net", "a.gim", "-o", "net.json"], cwd=tmp_path,
                          preexec_fn=limit_files)
    assert done.returncode == -signal.SIGXFSZ
    assert sorted(os.listdir(tmp_path)) == ["a.cpp", "a.gim"]


def test_a_huge_model_is_refused_unread(gimlet, write, tmp_path):
    write("a.cpp", "int main() {}")
    os.truncate(write("big.model", ""), 1 << 30)
    done = gimlet("throws", "a.cpp", "--models", "big.model")
    assert done.returncode == 2 and "big.model: is a device, or larger than the limit of 16 MB" in done.stderr
