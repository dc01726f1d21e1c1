import html
import json
import re
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
import streamlit as st
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.util import patch_config_options

from cutoff_app.ui.presence import COOKIE
from cutoff_app.ui.visit import VISIT_KEY
from tests.sessions import KEY
from tests.support import ROOT


@pytest.fixture(scope="session", autouse=True)
def packages_are_scanned_once():
    """Every AppTest would read the metadata of every installed package again."""
    with pytest.MonkeyPatch.context() as patches:
        scan = cache(manifest_scanner.scan_component_manifests)
        patches.setattr(manifest_scanner, "scan_component_manifests", scan)
        yield


class Visitor:
    """Drives the app without a browser. Every step insists that nothing was raised."""

    def __init__(self, key=KEY, **query):
        self.cookies = {COOKIE: key} if key else {}
        # AppTest renders nothing for st.App, so it is given a script that calls main().
        self.app = AppTest.from_string("import app; app.main()", default_timeout=60)
        self.opened = []
        self.app.query_params.update(query)
        self.run()

    def run(self):
        for expander in self.opened:
            self.app.session_state[expander] = True
        with (
            patch_config_options({"client.showErrorDetails": "full"}),
            patch.object(type(st.context), "cookies", self.cookies),
        ):
            self.app.run()
        for error in self.app.exception:
            pytest.fail("\n".join([error.message, *error.stack_trace[-4:]]))
        return self

    def go(self, page):
        self.app.switch_page(str(ROOT / "pages" / f"{page}.py"))
        return self.run()

    def widget(self, label):
        kinds = ("selectbox", "text_input", "text_area", "button", "checkbox", "multiselect")
        kinds += ("file_uploader", "radio")
        found = [w for kind in kinds for w in getattr(self.app, kind) if w.label == label]
        assert len(found) == 1, f"{len(found)} widgets are called {label!r}"
        return found[0]

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.run()

    def open(self, expander):
        self.opened.append(expander)
        return self.run()

    def click(self, label):
        return self.set(label, True)

    def upload(self, *files, into="Upload predictions"):
        pairs = [(f.name, f.read_bytes() if isinstance(f, Path) else f.data) for f in files]
        return self.set(into, [(name, data, "application/octet-stream") for name, data in pairs])

    @property
    def visit(self):
        return self.app.session_state[VISIT_KEY]

    @property
    def study(self):
        return self.visit.study

    def download(self, label):
        return self.click(label).visit.downloads[-1]

    @property
    def components(self):
        return [json.loads(element.proto.json) for element in self.app.get("bidi_component")]

    @property
    def frame(self):
        """What the live panel shows."""
        (data,) = (one for one in self.components if "content" in one)
        frames = json.loads(data["content"]["json"])["text"]
        return {slot: texts[data["index"]] for slot, texts in frames.items()}

    @property
    def text(self):
        blocks = [element.proto.body for element in self.app.main.get("html")]
        blocks += [data.get("html", "") for data in self.components]
        shown = " ".join(block for block in blocks if not block.startswith("<style"))
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", shown)).split())


@pytest.fixture
def visit():
    return Visitor
