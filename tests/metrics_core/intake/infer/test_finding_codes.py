import ast

from metrics_core.base.doubts import QUESTIONS
from metrics_core.base.findings import FINDINGS
from tests.support import ROOT


def test_the_manual_lists_the_registry():
    lines = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8").splitlines()
    rows = [line.split(" | ")[:2] for line in lines if line.startswith("| `")]
    assert rows == [[f"| `{code}`", kind.level] for code, kind in FINDINGS.items()]


def raised_codes():
    for folder in ("metrics_core", "cutoff_app", "pages"):
        for path in (ROOT / folder).rglob("*.py"):
            if "Finding(" not in (source := path.read_text(encoding="utf-8")):
                continue
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Finding":
                    parts = ast.walk(node.args[0])
                    yield from (part.value for part in parts if isinstance(part, ast.Constant))


def test_every_code_that_is_raised_is_registered():
    raised = {*raised_codes(), *(code for code, _ in QUESTIONS.values())}
    assert {"roles_unsure", "rows_left_out"} < raised
    assert raised - FINDINGS.keys() == set()
