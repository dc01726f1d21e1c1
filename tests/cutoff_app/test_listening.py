"""Where a plain `streamlit run` listens, and that it asks nothing of the outside."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT

# The real command, up to where it would open a socket. The look-ups are mocks.
_RUN = """
import json, sys
from unittest.mock import Mock
from streamlit import config, net_util
from streamlit.web import bootstrap, cli
from streamlit.web.server.server_util import is_url_from_allowed_origins

net_util.get_external_ip = outside = Mock(return_value=None)
net_util.get_internal_ip = Mock(return_value=None)

def serve(script, *_):
    bootstrap._fix_sys_path(script)
    bootstrap._print_url(False)
    import app
    assert not is_url_from_allowed_origins("https://elsewhere.invalid")
    print(json.dumps([config.get_option("server.address"), outside.call_count]))

bootstrap.run_asgi_app = serve
cli.main(["run", *sys.argv[1:], "--server.headless=true"])
"""


@pytest.mark.parametrize(
    ("options", "variables", "address"),
    [
        ([], {}, "127.0.0.1"),
        (["--server.address", "0.0.0.0"], {}, "0.0.0.0"),
        ([], {"STREAMLIT_SERVER_ADDRESS": "0.0.0.0"}, "0.0.0.0"),
    ],
)
def test_from_any_folder_it_listens_on_loopback_unless_told(tmp_path, options, variables, address):
    command = [sys.executable, "-c", _RUN, str(ROOT / "app.py"), *options]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | variables, text=True)
    assert json.loads(printed.splitlines()[-1]) == [address, 0]
