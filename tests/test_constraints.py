"""`make` installs the versions in constraints.txt, so the project must allow them."""

import re
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.support import ROOT


def lines(name):
    return [line for line in (ROOT / name).read_text().splitlines() if not line.startswith("#")]


def versions():
    pins = [re.fullmatch(r"([\w.-]+)==([\w.]+)", line) for line in lines("constraints.txt")]
    assert all(pins), "a constraint is a name and a version, with no address, path or option"
    return {canonicalize_name(pin[1]): Version(pin[2]) for pin in pins}


def test_every_requirement_has_a_tested_version_that_it_allows():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    tested = versions()
    for one in map(Requirement, [*lines("requirements.txt"), *extras["dev"], *extras["spark"]]):
        assert tested[canonicalize_name(one.name)] in one.specifier, one


def test_streamlit_is_held_to_the_tested_minor_version():
    (pin,) = (one for one in map(Requirement, lines("requirements.txt")) if one.name == "streamlit")
    major, minor = versions()["streamlit"].release[:2]
    assert f"{major}.{minor - 1}.99" not in pin.specifier
    assert f"{major}.{minor + 1}.0" not in pin.specifier
