"""The words of value scenarios: claims about a variable, and the statements that test, settle and break them.

In a statement, `$x` is the claim's subject, `$y` another variable of its type, `$i` its index or key, and
`$a` and `$b` are inputs from 0 to 3. A capital letter means that the variable is written. No statement is
undefined in any state, and `AT` marks every line on which an exception can start.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from program_statements import Lines
from value_arithmetic import expression
from value_frames import Draft

# Each line is left out of a program that does not use its name.
PRELUDE = {
    "std::(min|max|clamp|fill_n|all_of|count|find)": "#include <algorithm>",
    r"THREE\b": "#include <array>",
    "std::isdigit": "#include <cctype>",
    "std::(atoi|rand)": "#include <cstdlib>",
    "std::(mem|strn|strchr)": "#include <cstring>",
    "std::function|Callback": "#include <functional>",
    "Table|Names": "#include <map>",
    "Maybe": "#include <optional>",
    "Keys": "#include <set>",
    "Text|Names|Either": "#include <string>",
    "std::(swap|move|exchange)": "#include <utility>",
    "std::get|Either": "#include <variant>",
    "List|Jobs": "#include <vector>",
    r"\bByte": "using Byte = unsigned char;",
    r"\bTiny": "using Tiny = signed char;",
    r"\bSize": "using Size = std::size_t;",
    r"\bText": "using Text = std::string;",
    r"\bList": "using List = std::vector<int>;",
    r"\bTable": "using Table = std::map<int, int>;",
    r"\bNames": "using Names = std::map<std::string, int>;",
    r"\bKeys": "using Keys = std::set<int>;",
    r"\bMaybe": "using Maybe = std::optional<int>;",
    r"\bEither": "using Either = std::variant<int, std::string>;",
    r"\bPointer": "using Pointer = const char *;",
    r"\b(Action|Jobs)": "using Action = void (*)();",
    r"\bJobs": "using Jobs = std::vector<Action>;",
    r"\bCallback": "using Callback = std::function<void()>;",
    "Failure": "struct Failure {};",
    "Signal": "struct Signal {};",
    "Refusal": "struct Refusal {};",
    "Packet": "struct Packet { int kind, length; unsigned low : 2, high : 6; };",
    "Word": "union Word { unsigned whole; unsigned short halves[2]; unsigned char bytes[4]; };",
    "Box<": "template <class T> struct Box { T *item; ~Box() { delete item; } };",
    "Link<": "template <class T> struct Link { T &target; };",
    "Handle<": "template <class T> struct Handle { T *target; T &get() const { return *target; } };",
    r"boxed\(": "template <class T> T *boxed(const T &value) { return new T(value); }",
    r"same\(": "template <class T> T &same(T &value) { return value; }",
    "WORDS": 'static const char *const WORDS[] = {"", "k", "k=", "k=v"};',
    "NUMERALS": 'static const char *const NUMERALS[] = {"7", "42", "x1", "99999999999", ""};',
    "OPTIONS": 'static const char *const OPTIONS[] = {"--all", "-v", "a b", " "};',
    "THREE": "static const std::array<int, 3> THREE{};",
}


@dataclass
class Claim:
    """Initial values follow the type's name, and call the inputs `a` and `b`."""

    feature: str
    type: str
    varied: list[str]  # initial values of which it holds for some inputs
    settled: list[str]  # and for all
    tests: list[str]  # true exactly if it holds
    weak_tests: list[str]
    stores: list[str]  # make it hold
    weak_stores: list[str]
    keeps: list[str]  # change something, and it still holds
    breaks: list[str]
    uses: list[str] = field(default_factory=list)  # throw exactly if it does not hold
    idioms: list[tuple[str, str]] = field(default_factory=list)  # safe in any state, and not quite
    index: tuple[str, str] = ("int", "(b)")


def transfers(type_: str) -> list[str]:
    """Ways to give the subject another's value."""
    return ["$X = $y;", "std::swap($X, $Y);", "$X = std::move($Y);", f"$Y = std::exchange($X, {type_}());"]


def flag(draft: Draft) -> Claim:
    good, bad, is_, is_not = draft.pick([("true", "false", "", "!"), ("false", "true", "!", "")])
    return Claim(
        "flag", "bool", ["(a & 1)", "(a > 1)", "(a != 2)"], [f"({good})"],
        tests=[f"{is_}$x", f"$x == {good}", f"$x != {bad}"], weak_tests=[f"{is_not}$x", f"{is_}$y"],
        stores=[f"$X = {good};", f"$X = {is_}($a < 4);"], weak_stores=[f"$X = {is_}($a < 3);", "$X = !$x;"],
        keeps=[f"$X = $x {'||' if is_not else '&&'} $y;", "$Y = $x;"],
        breaks=[f"$X = {bad};", "$X = !$x;", "$X ^= $b == 1;", f"std::memset(&$X, {bad}, 1);",
                *transfers("bool")[:3]])


def bounded(draft: Draft) -> Claim:
    type_ = draft.pick(["int", "int", "long", "short", "Tiny"])
    return Claim(
        "range", type_, ["(a * 2 - 2)", "(a * a - 1)"], ["(2)", "(0)", "(a % 3)", "(a / 2 + 1)"],
        tests=["$x >= 0 && $x < 3", "unsigned($x) < 3", "!($x < 0 || $x > 2)", "Size($x) < THREE.size()"],
        weak_tests=["$x < 3", "$x >= 0", "$x >= -2 && $x < 3", "$x >= 0 && $x <= 4", "$x % 3 >= 0"],
        stores=["$X = 2;", "$X = $a % 3;", "$X = std::clamp<int>($x, 0, 2);", "$X = unsigned($x) % 3;",
                "$X = std::max(0, std::min<int>($y, 2));", "$X &= 1;", "std::memset(&$X, 0, sizeof $x);",
                "$X = $a > 1 ? $a - 2 : $a + 1;"],
        weak_stores=["$X = $a;", "$X = ($a - 2) % 3;", "$X = std::clamp($a + 1, 0, 3);", "$X = $a - 1;",
                     "$X = std::min($a - 1, 2);", "std::memset(&$X, 255, sizeof $x);"],
        keeps=["$X = 2 - $x;", "$X /= 2;", "$X = ($x + 1) % 3;", "if ($x < 2) ++$X;", "if ($x > 0) --$X;"],
        breaks=["$X += 3;", "$X -= $b;", "$X = -$x - 1;", "$X += $b;", "$X |= 4;", *transfers(type_)[:3],
                "std::memmove(&$X, &$y, sizeof $x);", "*reinterpret_cast<Byte *>(&$X) = 3;",
                "std::fill_n(&$X, 1, 3);", 'std::strncpy(reinterpret_cast<char *>(&$X), "k", 1);'],
        uses=["AT THREE.at($x);",
              "AT switch ($x) { case 0: case 1: case 2: break; default: throw Failure(); }"])


def ordered(draft: Draft) -> Claim:
    type_ = draft.pick(["unsigned", "Size"])
    return Claim(
        "order", type_, ["(a)"], ["(3)", "(a + b)"], index=(type_, "(b)"),
        tests=["$i <= $x", "!($x < $i)", "std::max($x, $i) == $x"],
        weak_tests=["$x - $i >= 0", "$i <= $x + 1", "$x != $i", "$i <= $y", "$i - 1 <= $x || !$i"],
        stores=["$X = $i;", "$I = std::min($i, $x);", "$I = 0;", "$I = $x / 2;",
                "if ($x < $i) std::swap($X, $I);", "$I = $b; $X = $i + $a;"],
        weak_stores=["$X = $i - $a;", "$I = std::max($i, $x);", "$I = $x - 1;", "$I = $x + ($a & 1);"],
        keeps=["$I /= 2;", "if ($i < $x) ++$I;", "$X |= 1;", "if ($i > 0) { --$I; --$X; }"],
        breaks=["$I += 2;", "$X /= 2;", "--$I;", "$X = 0;", "std::swap($X, $I);", *transfers(type_)],
        idioms=[("AT if ($x >= $i && $x - $i > $x) throw Failure();",
                 "AT if ($x + 1 >= $i && $x - $i > $x) throw Failure();")])


def wrapping(draft: Draft) -> Claim:
    type_, top = draft.pick([("Byte", "255"), ("unsigned", "4294967295u"), ("Size", "~Size(0)")])
    return Claim(
        "wrapping", type_, ["(a - 2)", f"({top} - 1 + a)"], [f"({top})", f"({top} - a)", "(-1 - a)"],
        tests=["$x >= 128", "$x > 127", "$x / 128 != 0", "$x >> 7"],
        weak_tests=["$x != 0", f"{type_}($x - 1) >= 127", "$x + 1 > 0 || $x", "$x >= 128 || $x % 2"],
        stores=["$X = -1;", "$X |= 128;", "$X = 0; --$X;", "$X = ~$a;", "$X = Tiny(252 + $a);"],
        weak_stores=[f"$X = {top} - 2; $X += $a;", "$X = -$a;", "$X = Tiny(126 + $a);", "$X = 130 - $a;"],
        keeps=["$X |= $b;", f"if ($x < {top}) ++$X;", "$X ^= 1;", "++$X; --$X;"],
        breaks=["$X += 4;", "$X += $b + 1;", "$X = -$x;", "$X = ~$x;", "$X &= 127;", "$X = Byte($x * 256);"])


def computed(draft: Draft) -> Claim:
    value = expression(draft.random)
    while len(value.values) < 2 or value.type.wrap(max(value.values) + 1) == min(value.values):
        value = expression(draft.random)
    type_, low, high = value.type, min(value.values), max(value.values)
    below, above = type_.wrap(low - 1), type_.wrap(high + 1)
    lowest, highest = type_.literal(low), type_.literal(high)
    reached = type_.literal(draft.pick(sorted(value.values)))
    initial = f"({value.text.replace('$', '')})"
    return Claim(
        "conversion", type_.name,
        [f"(a & 1 ? {type_.literal(outside)} : {lowest})" for outside in (below, above)],
        [initial], tests=[f"$x >= {lowest} && $x <= {highest}", f"!($x < {lowest} || $x > {highest})"],
        weak_tests=[f"$x != {highest}", f"$x >= {lowest} || $x <= {highest}"],
        stores=[f"$X = {value.text};"],
        weak_stores=[f"$X = Size({value.text}) {sign} 1;" for sign in "+-"],
        keeps=[f"if ($x < {highest}) ++$X;", f"if ($x > {lowest}) --$X;"],
        breaks=["$X = Size($x) + 1;", "$X = Size($x) - 1;", "$X = $y;"],
        idioms=[(f"AT if ({value.text} > {highest}) throw Failure();",
                 f"AT if ({value.text} >= {highest}) throw Failure();"),
                (f"AT if ({value.text} < {lowest}) throw Failure();",
                 f"AT if ({value.text} == {reached}) throw Failure();")])


def not_null(_: Draft) -> Claim:
    return Claim(
        "null", "Pointer", ['(a & 1 ? "k" : nullptr)'], ['("k")', "(WORDS[a])"],
        tests=["$x", "$x != nullptr"], weak_tests=["$y", "!$x || *$x"],
        stores=['$X = "v";', '$X = $y ? $y : "v";', "$X = WORDS[$b];"],
        weak_stores=['$X = $b ? "v" : nullptr;', '$X = $x ? "v" : $x;'],
        keeps=["if ($y) $X = $y;", "if ($x && *$x) ++$X;"],
        breaks=["$X = nullptr;", "std::memset(&$X, 0, sizeof $x);", *transfers("Pointer")])


def packet(draft: Draft) -> Claim:
    member, other = draft.pick([("kind", "length"), ("length", "kind"), ("low", "high")])
    return Claim(
        "plain struct", "Packet", ["{a, a, unsigned(a), 1}"], ["{1, 2, 3, 0}", "{a + 1, 4 - a, 1, 0}"],
        tests=[f"$x.{member} != 0", f"$x.{member}"], weak_tests=[f"$y.{member}", f"$x.{member} >= 0"],
        stores=[f"$X.{member} = 2;", "$X = Packet{1, 1, 1, 1};", "std::memset(&$X, 1, sizeof $x);",
                "{ const Packet full{3, 3, 3, 3}; std::memcpy(&$X, &full, sizeof full); }"],
        weak_stores=[f"$X.{other} = 2;", "$X = Packet{$a, $a, unsigned($a + 1), 1};",
                     "std::memset(&$X, $b, sizeof $x);"],
        keeps=[f"$X.{other} = 0;", f"$X.{member} |= 2;", "$Y = $x;",
               "std::memset(&$X.length, 0, sizeof(int));" if member != "length"
               else "std::memset(&$X, 0, sizeof(int));"],
        breaks=[f"$X.{member} = 0;", f"$X.{member} -= $b;", "$X = Packet();", *transfers("Packet"),
                "std::memset(&$X, 0, sizeof $x);", "std::memmove(&$X, &$y, sizeof $x);",
                "{ const Packet none{}; std::memcpy(&$X, &none, sizeof none); }",
                "$X.low = $b + 1;" if member == "low" else "std::memset(&$X, 0, 2 * sizeof(int));"])


def overlaid(draft: Draft) -> Claim:
    """GCC defines a read of another member than the last one written. The order of bytes is little-endian."""
    part = draft.pick(["bytes[0]", "halves[0]"])
    return Claim(
        "union", "Word", ["{unsigned(a)}", "{unsigned(a) << 16 | (a & 1)}"], ["{1}", "{a + 1u}"],
        tests=[f"$x.{part} != 0", f"$x.{part} > 0"], weak_tests=["$x.whole + 1", f"$y.{part}"],
        stores=["$X.whole = 7;", "$X.bytes[0] = 1;", "$X.halves[0] = $b + 1;"],
        weak_stores=["$X.whole = 65536;", "$X.bytes[2] = 1;", "$X.halves[0] = $b;"],
        keeps=["$X.bytes[3] = 0;", "$X.halves[1] = $b;", "$X.whole |= 2;"],
        breaks=["$X.whole = 0;", "$X.whole <<= 16;", "$X.halves[0] = 0;", "$X.bytes[0] = 0;", "$X = $y;",
                "$X.bytes[$b] = 0;", "std::memset($X.bytes, 0, 2);"])


def walks() -> list[tuple[str, str]]:
    return [("for (Size n = 0; n < $x.size(); ++n) { AT $x.at(n); }",
             "for (Size n = 0; n <= $x.size(); ++n) { AT $x.at(n); }"),
            ("for (Size n = $x.size(); n-- > 0;) { AT $x.at(n); }",
             "for (Size n = $x.size(); n > 0; --n) { AT $x.at(n); }"),
            ("for (Size n = 0; n + 1 < $x.size(); n += 2) { AT $x.at(n + 1); }",
             "for (Size n = 0; n < $x.size() - 1; n += 2) { AT $x.at(n + 1); }"),
            ("for (int n = int($x.size()) - 1; n >= 0; --n) { AT $x.at(n); }",
             "for (unsigned n = $x.size() - 1; n >= 0; --n) { AT $x.at(n); }"),
            ("for (Size n = 0; n < std::min($x.size(), $y.size()); ++n) { AT $y.at(n); }",
             "for (Size n = 0; n < $x.size(); ++n) { AT $y.at(n); }"),
            ("AT if (!$x.empty()) $x.at($b % $x.size());",
             "AT if (!$x.empty()) $x.at($b % ($x.size() + 1));")]


def element(draft: Draft) -> Claim:
    """The index is a constant or a variable."""
    type_, item, full = draft.pick([("Text", "'k'", '("k=v;")'), ("List", "7", "{1, 2, 3, 4}")])
    claim = Claim(
        "string" if type_ == "Text" else "vector", type_, [f"(a, {item})"], [full, f"(a + 4, {item})"],
        [], [], [], [], index=(draft.pick(["Size", "Size", "int", "unsigned"]), "(b)"), idioms=walks(),
        keeps=[f"$X.push_back({item});", "$X.reserve(8);", f"$X.insert($X.begin(), {item});", "$Y = $x;",
               f"if (!$x.empty()) $X[0] = {item};", "$X.resize($x.size() + 1);"],
        breaks=["$X.clear();", "$X.resize($x.size() / 4);", "while (!$x.empty()) $X.pop_back();",
                "if (!$x.empty()) $X.pop_back();", "$X.erase($X.begin(), $X.end());", "$X.swap($Y);",
                "$Y = std::move($X);", f"$X.assign($b, {item});", *transfers(type_)])
    if draft.chance(0.5):
        last = draft.pick([0, 0, 1, 2])
        claim.settled += [f"({last + 1}, {item})"] * 2
        claim.tests = [f"$x.size() > {last}", f"$x.size() >= {last + 1}", *["!$x.empty()"] * 3 * (last == 0)]
        claim.weak_tests = [f"$x.size() >= {last}", f"$y.size() > {last}", f"$x.size() - 1 >= {last}"]
        claim.stores = [f"$X.resize({last + 1});", f"$X.assign($b + {last + 1}, {item});",
                        f"$X.push_back({item}); " * last + f"$X.push_back({item});",
                        f"while ($x.size() <= {last}) $X.push_back({item});"]
        claim.weak_stores = [f"$X.resize({last});", f"$X.reserve({last + 1});", f"$X.assign($b, {item});"]
        claim.uses = [f"AT $x.at({last});", f"AT $x.at($x.size() - {last + 1});"]
        return claim
    claim.tests = ["Size($i) < $x.size()", "$x.size() > $i", "!($i >= $x.size())"]
    claim.weak_tests = ["$i <= $x.size()", "$i < $y.size()", "!$x.empty()", "$i <= $x.size() - 1"]
    claim.stores = [f"$I = $x.size(); $X.push_back({item});", "$I = $b; $X.resize($i + 1);",
                    f"$X.push_back({item}); $I = $i % $x.size();", f"$X.push_back({item}); $I = 0;"]
    claim.weak_stores = [f"$X.push_back({item}); $I = $x.size();", "$I = $b; $X.resize($i);",
                         "$I = $x.size() - 1;", "$I = 0;"]
    claim.keeps += ["$I /= 2;", f"++$I; $X.push_back({item});"]
    claim.breaks += ["++$I;", "--$I;", "$I = $x.size();", "$I += $b;"]
    claim.uses = ["AT $x.at($i);"]
    return claim


def position(_: Draft) -> Claim:
    found = "if (Size n = $x.find('='); n != Text::npos) {{ AT $x.substr({}); }}"
    split = ("for (Size from = 0, n; (n = $x.find('=', from)) != Text::npos;) "
             "{{ from = n + {}; AT $x.substr(from); }}")
    return Claim(
        "string", "Text", ["(WORDS[a])", "(a, '=')"], ['("k=v")', "(a + b, '=')"], index=("Size", "(b)"),
        tests=["$i <= $x.size()", "$x.length() >= $i", "!($i > $x.size())"],
        weak_tests=["$i <= $x.size() + 1", "$i <= $y.size()", "$i != Text::npos", "$x.size() - $i >= 0"],
        stores=["$I = std::min($i, $x.size());", "$I = $x.size();", "$I = $x.size() / 2;", "$I = 0;",
                "$I = $x.find('=') + 1;", "$I = $x.find('='); if ($i == Text::npos) $I = 0;",
                '$I = $b; $X += "k=v";'],
        weak_stores=["$I = $x.find('v');", "$I = $x.size() - 1;", "$I = std::min($i, $y.size());",
                     "$I = $x.find('=') + 2;", '$I = $b; $X += "k=";'],
        keeps=['$X += "v";', "$X = $x + $y;", "if ($i < $x.size()) ++$I;", "$I /= 2;", "$X.append($b, 'v');"],
        breaks=["$X.clear();", '$X = "k";', "$I += 2;", "--$I;", "$X.erase(0, 2);", "$X = $x.substr(0, 1);",
                "$Y = std::move($X);", "$X = WORDS[$b];", *transfers("Text")],
        uses=["AT $x.substr($i);", "AT $x.substr($i, 1);", 'AT $x.compare($i, 1, "k");',
              "AT $x.substr($x.size() - $i);", "AT Text($x).erase($i);", 'AT Text($x).insert($i, "k");'],
        idioms=[(found.format("n + 1"), found.format("n + 2")), (split.format(1), split.format(2)),
                ("AT if ($x.size() >= $y.size()) $x.substr($x.size() - $y.size());",
                 "AT if (!$x.empty()) $x.substr($x.size() - $y.size());"),
                ("AT $x.substr(std::min($i, $x.size()));", "AT $x.substr(std::max($i, $x.size()));")])


def has_key(draft: Draft) -> Claim:
    type_ = draft.pick(["Table", "Table", "Names", "Keys"])
    spell = ("WORDS[{}]" if type_ == "Names" else "{}").format
    entry = ("{}" if type_ == "Keys" else "{{{}, 1}}").format
    one, two = ('"k"', '"k="') if type_ == "Names" else ("1", "2")
    key, other = draft.pick([(one, two), ("$i", spell("$a"))])
    every = [one, two] if key == one else [spell("b"), one]
    put = ["$X.insert({});"] if type_ == "Keys" else ["$X[{}] = 2;", "$X.insert({{{}, 2}});", "++$X[{}];"]
    claim = Claim(
        "set" if type_ == "Keys" else "map", type_, [f"{{{entry(spell('a'))}}}"],
        [f"{{{', '.join(map(entry, every))}}}"],
        index=("Text" if type_ == "Names" else "int", f"({spell('b')})"),
        tests=[f"$x.count({key})", f"$x.count({key}) != 0", f"$x.find({key}) != $x.end()"],
        weak_tests=[f"$x.count({other})", f"$y.count({key})", "!$x.empty()", f"$x.find({key}) == $x.end()"],
        stores=[form.format(key) for form in put],
        weak_stores=[*(form.format(other) for form in put), f"$x.find({key});"],
        keeps=[*(form.format(other) for form in put), "$Y = $x;",
               f"$X.erase({two});" if key == one else f"if ($i != {two}) $X.erase({two});"],
        breaks=["$X.clear();", f"$X.erase({key});", f"$X.erase({spell('$b')});", "$X.swap($Y);",
                "if (!$x.empty()) $X.erase($X.begin());", "$Y = std::move($X);", *transfers(type_)])
    if key != one:
        claim.breaks += [f"$I = {two};", "$I += 'k';"] * 2
    if type_ != "Keys":
        claim.uses = [f"AT $x.at({key});"]
        claim.idioms = [("for (auto &entry : $x) { AT $x.at(entry.first); }",
                         "for (auto &entry : $y) { AT $x.at(entry.first); }")]
    return claim


def engaged(_: Draft) -> Claim:
    return Claim(
        "optional", "Maybe", ["(a & 1 ? Maybe(a) : Maybe())", "(a < 2 ? Maybe(0) : std::nullopt)"],
        ["(0)", "(a)"], tests=["$x.has_value()", "bool($x)", "$x != std::nullopt"],
        weak_tests=["$y.has_value()", "$x != 1", "$x.value_or(0) >= 0", "$x == $y"],
        stores=["$X = 0;", "$X.emplace($b);", "$X = $y.value_or(1);"],
        weak_stores=["if ($x) *$X = 1;", "$X = $b ? Maybe(1) : Maybe();", "$X = {};"],
        keeps=["if ($x) ++*$X;", "$Y = std::move($X);", "if ($y) $X = $y;"],
        breaks=["$X.reset();", "$X = std::nullopt;", "$X = {};", "$X.swap($Y);", *transfers("Maybe")],
        uses=["AT $x.value();"])


def alternative(draft: Draft) -> Claim:
    sides = [("int", 0, "1"), ("Text", 1, 'Text("k")')]
    (type_, index, value), (other_type, other_index, other) = draft.random.sample(sides, 2)
    return Claim(
        "variant", "Either", [f"(a & 1 ? Either({value}) : Either({other}))"], [f"({value})"],
        tests=[f"$x.index() == {index}", f"std::holds_alternative<{type_}>($x)",
               f"std::get_if<{type_}>(&$x)"],
        weak_tests=[f"$x.index() == {other_index}", f"$y.index() == {index}", "!$x.valueless_by_exception()"],
        stores=[f"$X = {value};", f"$X.emplace<{index}>();"],
        weak_stores=[f"$X = {other};", f"if (auto *held = std::get_if<{type_}>(&$X)) *held = {value};"],
        keeps=[f"if (auto *held = std::get_if<{type_}>(&$X)) *held += 1;", "$Y = $x;"],
        breaks=[f"$X = {other};", f"$X.emplace<{other_type}>();", "$X = $y;", "$X = std::move($Y);"],
        uses=[f"AT std::get<{type_}>($x);", f"AT std::get<{index}>($x);"])


def tagged_class(name: str, check: str) -> Lines:
    return [f"class {name} {{",
            "    enum Kind { Null, Number, Other } kind;",
            "    int number = 0;",
            "public:",
            f"    explicit {name}(int code = 0) : kind(code == 0 ? Null : code & 1 ? Number : Other) {{}}",
            f"    static {name} of(int n) {{ {name} made; made.set(n); return made; }}",
            "    bool is_null() const { return kind == Null; }",
            "    bool is_number() const { return kind == Number; }",
            "    void set(int n) { kind = Number; number = n; }",
            "    void add(int n) { number += n; }",
            "    void clear() { kind = Null; }",
            f"    int get() const {{ AT {check} return number; }}",
            "};"]


def tagged(draft: Draft) -> Claim:
    """The class is the scenario's own, since a finding names the throw and not its caller."""
    name = draft.fresh("Value")
    draft.types += tagged_class(name, draft.pick([
        "if (!is_number()) throw Failure();", "if (kind != Number) throw Failure();",
        "switch (kind) { case Null: case Other: throw Failure(); default: break; }"]))
    return Claim(
        "tagged class", name, ["(a)"], ["(1)", f"({name}::of(a))"],
        tests=["$x.is_number()"], weak_tests=["!$x.is_null()", "$y.is_number()"],
        stores=["$X.set($b);", f"$X = {name}::of(2);", f"$X = {name}(3);"],
        weak_stores=["$X.add(1);", f"$X = {name}($b | 2);"], keeps=["$X.add($b);", "$Y = $x;"],
        breaks=["$X.clear();", f"$X = {name}($b);", "$X = $y;", "$X = std::move($Y);"], uses=["$x.get();"])


def numeral(draft: Draft) -> Claim:
    """No statement makes a text that fails the tests and still converts, such as "1x"."""
    helper = draft.fresh("all_digits")
    draft.types += [f"inline bool {helper}(const Text &text) {{",
                    "    for (char c : text) if (c < '0' || c > '9') return false;", "    return true;", "}"]
    digits = draft.pick([f"{helper}($x)", '$x.find_first_not_of("0123456789") == Text::npos',
                         "std::all_of($x.begin(), $x.end(), [](Byte c) { return std::isdigit(c); })"])
    return Claim(
        "digits", "Text", ["(NUMERALS[a])", "(NUMERALS[a + 1])"], ['("42")', "(a + 1, '7')"],
        tests=[f"!$x.empty() && $x.size() <= 4 && {digits}", f"{digits} && $x.size() > 0 && $x.size() < 10"],
        weak_tests=[f"!$x.empty() && {digits}", f"$x.size() <= 4 && {digits}",
                    "!$x.empty() && $x.size() <= 4", f"!$x.empty() && $x.size() <= 11 && {digits}"],
        stores=['$X = "42";', "$X = std::to_string($b);", "$X.assign($b + 1, '7');"],
        weak_stores=["$X.assign($b, '7');", "$X = NUMERALS[$b];", "$X.assign(4 * $b + 2, '9');"],
        keeps=["if ($x.size() < 4) $X += '0';", "if ($x.size() == 2) $X.pop_back();", "$Y = $x;"],
        breaks=["$X.clear();", '$X.insert(0, "x");', "$X.append(10, '9');", "if (!$x.empty()) $X[0] = 'x';",
                *transfers("Text")],
        uses=["AT std::stoi($x);"])


def option_name(draft: Draft) -> Claim:
    """A rule that code checks of its literals. The pointer is never null."""
    helper = draft.fresh("one_word")
    draft.types += [f"inline bool {helper}(Pointer text) {{",
                    "    for (; *text; ++text) if (*text == ' ') return false;", "    return true;", "}"]
    tests = draft.pick([["$x[0] == '-'", "*$x == '-'", 'std::strncmp($x, "-", 1) == 0'],
                        [f"{helper}($x)", "!std::strchr($x, ' ')"]])
    return Claim(
        "literal", "Pointer", ["(OPTIONS[a])", '(a & 1 ? "-q" : "q r")'], ['("--all")', "(OPTIONS[a & 1])"],
        tests=tests, weak_tests=["*$x", "*$x != ' '", tests[0].replace("$x", "$y")],
        stores=['$X = "--level";', '$X = $b ? "-q" : "-r";', "$X = OPTIONS[$b / 2];"],
        weak_stores=['$X = " -q";', '$X = $b ? "-q" : "q r";', "$X = OPTIONS[$b % 3];"],
        keeps=['if ($b == 1) $X = "-x";', "$Y = $x;"],
        breaks=['$X = "q r";', "$X = OPTIONS[$b];", *transfers("Pointer")[:3]])


def actions(draft: Draft) -> tuple[str, str]:
    """Defines a function that returns and one that throws."""
    idle, fail = draft.fresh("idle"), draft.fresh("fail")
    draft.types += [f"static void {idle}() {{}}", f"static void {fail}() {{ AT throw Failure(); }}"]
    return idle, fail


def stored_callback(draft: Draft) -> Claim:
    idle, fail = actions(draft)
    return Claim(
        "callback", "Action", [f"(a & 1 ? {idle} : {fail})", f"(a == 2 ? {fail} : {idle})"], [f"({idle})"],
        tests=[f"$x == {idle}", f"$x != {fail}"], weak_tests=["$x != nullptr", f"$y == {idle}"],
        stores=[f"$X = {idle};"], weak_stores=[f"$X = $b ? {idle} : {fail};"],
        keeps=["$Y = $x;", f"if ($y == {idle}) $X = $y;"], breaks=[f"$X = {fail};", *transfers("Action")[:3]],
        uses=["$x();"])


def queued_callbacks(draft: Draft) -> Claim:
    idle, fail = actions(draft)
    return Claim(
        "queue of callbacks", "Jobs", [f"{{a & 1 ? {idle} : {fail}}}"], [f"{{{idle}}}", f"(a, {idle})"],
        tests=[f"!std::count($x.begin(), $x.end(), &{fail})",
               f"std::find($x.begin(), $x.end(), &{fail}) == $x.end()"],
        weak_tests=["$x.size() < 2", "!$y.empty()"],
        stores=["$X.clear();", f"$X.assign($b, {idle});"], weak_stores=[f"$X.push_back({idle});"],
        keeps=[f"$X.push_back({idle});", f"$Y.push_back({fail});"],
        breaks=[f"$X.push_back({fail});", f"$X.push_back({fail});", "$X.swap($Y);", "$X = $y;"],
        uses=["for (Action job : $x) job();"])


def set_function(_: Draft) -> Claim:
    return Claim(
        "empty function", "Callback", ["(a & 1 ? Callback(std::rand) : Callback())"], ["(std::rand)"],
        tests=["bool($x)", "$x != nullptr"], weak_tests=["bool($y)", "!$x"],
        stores=["$X = std::rand;", "$X = [] {};"], weak_stores=["if ($b) $X = std::rand;"],
        keeps=["$Y = $x;", "if ($y) $X = $y;"], breaks=["$X = nullptr;", "$X.swap($Y);", "$X = $y;"],
        uses=["AT $x();"])


CLAIMS: dict[Callable[[Draft], Claim], float] = {
    flag: 2, bounded: 2.5, ordered: 1.2, wrapping: 1, computed: 2, not_null: 0.6, packet: 1.2, overlaid: 0.7,
    element: 3.5, position: 2, has_key: 2.5, engaged: 1.5, alternative: 1, tagged: 2.5, numeral: 1,
    option_name: 1.5, stored_callback: 1, queued_callbacks: 0.4, set_function: 0.4,
}
