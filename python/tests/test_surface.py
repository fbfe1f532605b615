"""What programs may rely on. A line may be added to `surface.txt`, but never changed or removed."""

import inspect
from pathlib import Path

import jmend
import jmend.compat
from jmend._keywords import ReplyOptions


def signature(function):
    plain = inspect.Parameter.empty
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=plain) for each in parameters]))


def describe(name, item):
    if not isinstance(item, type):
        yield name + (signature(item) if callable(item) and inspect.isroutine(item) else "")
        return
    yield f"class {name}({item.__base__.__name__})"
    for member in sorted({*vars(item), *vars(item).get("__annotations__", ())}):
        if not member.startswith("_") or member == "__init__":
            yield from describe(f"{name}.{member}", getattr(item, member, None))


def test_the_surface_is_as_pinned():
    lines = [
        line
        for module in (jmend, jmend.compat)
        for name in module.__all__
        for line in describe(f"{module.__name__}.{name}", getattr(module, name))
    ]
    lines += [f"option {name}" for name in sorted(ReplyOptions.__optional_keys__)]
    assert lines == Path(__file__).with_name("surface.txt").read_text().splitlines()
