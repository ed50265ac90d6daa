"""Every model of a function that libstdc++.so exports, against that function's machine code."""

import re
import subprocess
from fnmatch import fnmatchcase

MEMORY = {"std::bad_alloc", "std::length_error", "std::bad_array_new_length"}
# What the code can seem to throw and a model rightly leaves out: the type, the functions, and why.
EXCUSED = [
    ("bad_cast", "*", "every locale has the facets of char and wchar_t"),
    ("logic_error", "*", "a string is made from a pointer that the library itself has set"),
    ("memory", "__throw_*", "the message of the exception that is thrown instead"),
    ("memory", "string::at string::back string::erase string::front string::operator[] string::pop_back",
     "only the copy-on-write strings of the old ABI allocate there"),
    ("memory", "locale::classic locale::locale locale::facet::_S_get_c_locale",
     "the classic locale is static"),
    ("memory", "*punct::~* notify_all_at_thread_exit", "nothing but a `new` of a few bytes at exit"),
    ("memory", "filebuf::underflow filebuf::xsputn operator<<", "a buffer that `open` has allocated already"),
    ("ios_base::failure", "filebuf::open *fstream::* ios_base::sync_with_stdio",
     "a new stream has no mask, and a new buffer nothing to convert"),
    ("out_of_range", "filesystem::path::* money_put::* string::insert string::replace string::pop_back",
     "the position comes from an iterator, or from a search"),
    ("filesystem::filesystem_error", "filesystem::is_empty filesystem::remove_all",
     "shared code throws only where it has no error_code"),
    ("runtime_error", "locale::_Impl::_Impl locale::locale locale::facet::_S_get_c_locale",
     "the name is that of the classic locale, or of one that exists"),
    ("bad_exception", "ios_base::failure::failure locale::* messages::*", "a lock cannot fail"),
    ("__gnu_cxx::__concurrence_*", "locale::* messages::*", "a lock cannot fail"),
    ("system_error", "pmr::synchronized_pool_resource::*", "a lock cannot fail"),
    ("__gnu_cxx::recursive_init_error", "__cxa_guard_acquire", "a recursive initialisation is undefined"),
]


def short(name):
    """Without `std::`, `basic_`, template arguments or parameters."""
    shift = re.search(r"operator(<<|>>)", name)
    name = name.replace(shift[0], "SHIFT") if shift else name
    while (cut := re.sub(r"<[^<>]*>", "", name)) != name:
        name = cut
    name = name.replace("SHIFT", shift[0]) if shift else name
    return name.split("(")[0].replace("std::", "").replace("basic_", "").strip()


def excuse_for(thrown, function):
    thrown = "memory" if thrown in MEMORY else thrown.removeprefix("std::")
    return next((excuse for excuse in EXCUSED if fnmatchcase(thrown, excuse[0]) and
                 any(function == name or fnmatchcase(function, name) for name in excuse[1].split())), None)


def test_models_and_machine_code_agree(gimlet):
    library = subprocess.check_output(["g++", "-print-file-name=libstdc++.so"], text=True).strip()
    report = gimlet.json("throws", library, "--all-exports", "--out-of-memory", "--preconditions")
    modelled = [export for export in report["exports"] if export["model"] is not None]
    assert len(modelled) > 3000
    lacking, invented, used = set(), set(), set()
    for export in modelled:
        named, function = set(export["model"]), short(export["function"])
        # One clause stands for all the ways in which memory runs out.
        covered = named | MEMORY if named & MEMORY else named
        for throw in export["throws"]:
            # A virtual call seems to reach that slot of every class of the library.
            thrown = throw["type"].replace("__ios_failure", "ios_base::failure")
            if thrown not in covered and not throw["indirect"]:
                excuse = excuse_for(thrown, function)
                (used if excuse else lacking).add(excuse or (function, thrown))
        found = {throw["type"].replace("__ios_failure", "ios_base::failure") for throw in export["throws"]}
        # What is rethrown, or comes from a callback, has no type in machine code.
        if not export["may_throw_unknown"]:
            invented |= {(function, name) for name in named - MEMORY - found}
    assert not lacking
    assert not invented
    assert used == set(EXCUSED)
