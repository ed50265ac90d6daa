#!/bin/bash
# usage: manual.sh GIMLET OUTPUT
# Writes the man page from what the executable's --help says.
set -euo pipefail
export LC_ALL=C.UTF-8
gimlet=$1

# shellcheck disable=SC2016 # the backquotes are text
as_roff() {
    sed -E 's/\\/\\e/g; s/-/\\-/g; s/…/.../g; s/`([^`]*)`/\\fB\1\\fR/g'"; s/^[.']/\\\\\\&&/"
}

describe() {
    echo ".SS gimlet $1"
    "$gimlet" "$1" --help | as_roff | sed -E '
        /^(Usage|(Help|Application) Options):$|^  \\-h, |^$/d
        1,2s/^(  |usage: )(gimlet .*)/.B \2\n.PP/
        s/^  (\\-([^ ]| [^ ])*)  +(.*)/.TP\n.B \1\n\\\&\3/'
}

page() {
    local command
    cat <<EOF
.TH GIMLET 1 "" "$("$gimlet" --version)" "User Commands"
.SH NAME
gimlet \\- answer questions about a program from what the compiler knows
.SH SYNOPSIS
EOF
    "$gimlet" --help | as_roff | sed -E '
        1s/^usage: (.*)/.B \1\n.SH DESCRIPTION/
        s/^  ([a-z]+) +/.TP\n.B \1\n/
        2d
        s/^$/.PP/'
    echo .SH COMMANDS
    for command in $("$gimlet" --help | sed -nE 's/^  ([a-z]+) .*/\1/p'); do
        describe "$command"
    done
    cat <<'EOF'
.SH BUDGETS
.B throws
and
.B allocs
cap the steps that they spend on one question.
Where a budget runs out, a possible abort is still reported, and a leak or a wrong size is not claimed.
.B \-\-verbose
lists those functions, and so does
.B budgets
in JSON.
.SH FILES
These are under the prefix that gimlet is installed in.
.TP
.I share/doc/gimlet/README.md
The start of the full manual.
.TP
.I share/gimlet
Library models, net templates and allocator descriptions.
.TP
.I lib/gimlet/gcc\-MAJOR/gimlet.so
The plugin for one release of GCC.
.TP
.I lib/gimlet/tracer.so
Records the files that a compiler looks for.
.TP
.I lib/gimlet/confirm\-*.so
Are loaded into a program that is searched for aborting inputs, and into AFL++.
.SH SEE ALSO
.BR gcc (1),
.BR gfortran (1),
.BR dot (1)
EOF
}

page >"$2.new"
mv "$2.new" "$2"
