"""Fuzzes gimlet's readers with libFuzzer. Inputs worth keeping, and those that fail, stay in build/fuzz."""

import argparse
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# The sources to instrument. What else they call comes from the ordinary build's libraries.
TARGETS = {
    "gim": ["graph/load.c", "graph/verify.c", "graph/unit.c", "graph/cfg.c", "graph/print/*.c"],
    "template": ["base/datafile.c", "net/template.c"],
    "model": ["base/datafile.c", "library/*.c"],
    "machine": ["library/machine/**/*.c"],
}
SHIPPED_SEEDS = {"template": "templates", "model": "models"}
EXTRACTED_SEEDS = {
    "handlers.cpp": ["--", "-std=c++11", "-w"],
    "jumps.c": [],
    "loop.f": ["--after", "optimized", "--", "-O1", "-std=legacy"],
}


def build(name, gimlet, folder, optimisation):
    sources = [path for pattern in TARGETS[name] for path in sorted((ROOT / "src").glob(pattern))]
    libraries = [gimlet.parent / f"lib{part}.a" for part in ("net", "library", "graph", "base")]
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0", "jansson", "libxxhash",
                                     "libelf", "libdw"], text=True)
    subprocess.run(["clang-19", "-std=c17", "-D_GNU_SOURCE", optimisation, "-gline-tables-only",
                    "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all",
                    "-ffunction-sections", "-Wl,--gc-sections", "-I", ROOT / "src", HERE / f"{name}.c",
                    *sources, *libraries, *shlex.split(flags), "-liberty", "-lZydis",
                    "-o", folder / "fuzzer"], check=True)


def seed_contracts(corpus):
    """One line to a file: the reader stops at its first error, and the fuzzer cuts long files short."""
    bad = runpy.run_path(str(ROOT / "tests/support/bad_contracts.py"))["BAD_CONTRACTS"]
    lines = [line for path in sorted(corpus.glob("*.model")) for line in path.read_text().splitlines()
             if line.startswith("contract ")]
    for number, line in enumerate(lines + [f"contract '{text}' f" for text, _ in bad]):
        (corpus / f"contract{number}").write_text(line + "\n")


def seed_libraries(corpus):
    """Without padding and start-up code, they are short enough to be mutated whole."""
    shutil.copytree(ROOT / "share/models", corpus.parent / "models", dirs_exist_ok=True)
    for command in [["g++", "-O2", "-fPIC", "-c", HERE / "cases/prebuilt.cpp"],
                    ["ar", "rc", "corpus/libseed.a", "prebuilt.o"],
                    ["g++", "-shared", "-s", "-nostdlib", "-Wl,-z,noseparate-code,-z,max-page-size=16",
                     "prebuilt.o", "-o", "corpus/libseed.so"]]:
        subprocess.run(command, cwd=corpus.parent, check=True)


def seed(name, gimlet, corpus):
    if name in SHIPPED_SEEDS:
        shutil.copytree(ROOT / "share" / SHIPPED_SEEDS[name], corpus, dirs_exist_ok=True)
        if name == "model":
            seed_contracts(corpus)
        return
    corpus.mkdir(exist_ok=True)
    if name == "machine":
        seed_libraries(corpus)
        return
    for source, options in EXTRACTED_SEEDS.items():
        subprocess.run([gimlet, "extract", source, "--cache", corpus.parent / "cache",
                        "-o", corpus / f"{source}.gim", *options], cwd=HERE / "cases", check=True)


def fuzz(name, gimlet, folder, optimisation, limits, **options):
    """Builds and runs one target in the folder. `options` go to subprocess.run."""
    build(name, gimlet, folder, optimisation)
    seed(name, gimlet, folder / "corpus")
    # GLib's own allocator would hide errors from ASan.
    return subprocess.run([folder / "fuzzer", "-close_fd_mask=2", "-timeout=20", "-max_len=8192", *limits,
                           "corpus"], cwd=folder, env={**os.environ, "G_SLICE": "always-malloc"}, **options)


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(TARGETS)} (default: all)")
    parser.add_argument("--seconds", type=int, default=120, help="for each target (default: %(default)s)")
    options = parser.parse_args()
    for name in options.names:
        if name not in TARGETS:
            parser.error(f"no target is named {name}; choose from {', '.join(TARGETS)}")
    status = 0
    for name in options.names or TARGETS:
        folder = ROOT / "build" / "fuzz" / name
        folder.mkdir(parents=True, exist_ok=True)
        if fuzz(name, ROOT / "build" / "gimlet", folder, "-O1",
                [f"-max_total_time={options.seconds}"]).returncode:
            print(f"fuzz: {name} failed; in {folder}, `./fuzzer FILE` repeats it", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
