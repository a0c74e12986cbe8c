"""Every builder, given arguments that nobody meant it to have, builds or fails with an error.

MATC_TEST_TRIES sets how many calls each one gets. Under the sanitizers this also finds overflows.
"""

import os
import re
from contextlib import suppress
from random import Random

import numpy as np
import pytest
from binding import MatcError
from harness import Int, mc
from headers import FUNCTIONS, MACROS, ROOT

NAMES = sorted(
    name.removeprefix("mc_")
    for name, (_, body) in MACROS.items()
    if f'"{name.removeprefix("mc_")}"' in body and name not in FUNCTIONS
)
OPTIONS = re.findall(
    r"^MCI_(?:NAMED\((\w+), (\w+)|CHOICE\(\w+, (\w+))",
    (ROOT / "src/expr/options.def").read_text(),
    re.MULTILINE,
)
SHAPES = [(), (0,), (1,), (3,), (6,), (0, 3), (3, 0), (3, 3), (1, 6), (2, 3, 3), (1,) * 16]
SHAPES += [(1,) * 14 + (3, 3), (1,) * 14 + (3,)]
DTYPES = [np.bool_, np.int8, np.uint64, np.float16, np.float32, np.float32, np.complex128]
INTEGERS = [0, 1, 1, -1, 2, 3, -2, 16, 17, 2**31, 2**55, 2**63 - 1, -(2**63)]
REALS = [0.0, 0.5, 2.0, -1.0, 1e300, np.inf, np.nan]


def operand(random, huge=False):
    if random.random() < 0.2:
        return random.choice([*INTEGERS, *REALS, 1j, True])
    if huge and random.random() < 0.5:
        return mc.ones(np.float32, random.choice([(2**55,), (2**27, 2**27), (0, 2**55)]))
    shape = random.choice(SHAPES)
    return (np.arange(np.prod(shape, dtype=int)) % 4).reshape(shape).astype(random.choice(DTYPES))


def integers(random):
    return tuple(
        random.choices(INTEGERS[: random.choice([5, 99])], k=random.choice([0, 1, 2, 2, 16]))
    )


def positional(random, kind):
    return (Int(random.choice(INTEGERS)), integers(random), random.choice(DTYPES))[kind]


def named(random, row):
    name, form, choice = row
    if choice or form in ("FLAG", "OTHER"):
        return getattr(mc, choice or name) if form != "OTHER" else mc.NO_OPTION, {}
    value = {
        "INTEGER": lambda: random.choice(INTEGERS),
        "LIST": lambda: integers(random),
        "REAL": lambda: random.choice(REALS),
        "TWO_REALS": lambda: tuple(random.choices(REALS, k=2)),
        "OPERAND": lambda: operand(random),
        "TWO_OPERANDS": lambda: (operand(random), operand(random)),
    }[form]()
    return mc.NO_OPTION, {name.lower(): value}


def attempt(name, random, form, rows, huge=False):
    count, kinds = form
    options = [named(random, row) for row in rows]
    return getattr(mc, name)(
        *(operand(random, huge) for _ in range(count)),
        *(positional(random, kind) for kind in kinds),
        *(flag for flag, _ in options),
        **{key: value for _, pair in options for key, value in pair.items()},
    )


def is_taken(name, random, form, rows):
    try:
        attempt(name, random, form, rows)
    except MatcError as error:
        return not re.search(
            r"takes \d+ operand|it does not take (MC_|a )|is missing|ambiguous", error.message
        )
    return True


def compute(result):
    """Only what is small."""
    parts = [result]
    with suppress(MatcError):
        parts = [mc.results(result, 1)[0], mc.results(result, 2)[1]]
    for part in parts:
        if (
            mc.count(part) < 10_000
            and mc.workspace_estimate(mc.assign(mc.new(part.dtype, part.shape), part)) < 1 << 20
        ):
            mc.eval(part)


@pytest.mark.parametrize("name", NAMES)
def test_it_builds_or_fails_cleanly(name):
    if "no-such-compiler" not in os.environ.get("MATC_CC", ""):
        pytest.skip("each result would need a kernel, so only the interpreter runs these")
    random = Random(name)
    lists = [(), (0,), (1,), (2,), (0, 0), (1, 1), (2, 0), (2, 1), (0, 0, 0)]
    forms = [(count, kinds) for count in range(5) for kinds in lists]
    forms = [form for form in forms if is_taken(name, random, form, [])]
    assert forms or name == "einsum"
    rows = [row for row in OPTIONS if forms and is_taken(name, random, forms[0], [row])]
    for _ in range(int(os.environ.get("MATC_TEST_TRIES", "20")) if forms else 0):
        with suppress(MatcError):
            chosen = random.sample(rows, min(len(rows), random.randrange(3)))
            huge = random.random() < 0.15
            result = attempt(name, random, random.choice(forms), chosen, huge)
            if not huge:
                compute(result)
