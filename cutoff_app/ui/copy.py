"""A button that copies code."""

from streamlit.components.v2 import component

from cutoff_app.theme.markup import asset
from metrics_core.base import msg, say

_HTML = """<div>
<button type="button" class="co-button"></button> <span class="co-small" role="status"></span>
</div>"""


def copy_button(key: str, label: str, text: str) -> None:
    words = {
        "label": label,
        "done": msg("Copied."),
        "failed": msg("The browser would not copy it. Select the text instead."),
    }
    mount = component("cutoff_copy", html=_HTML, js=asset("ui/copy.js"), isolate_styles=False)
    mount(key=f"copy {key}", data={name: say(one) for name, one in words.items()} | {"text": text})
