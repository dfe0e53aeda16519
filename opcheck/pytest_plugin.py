"""pytest loads this in every project, so it imports nothing more until a project asks for opcheck's tests."""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("opcheck")
    group.addoption("--opcheck", action="store_true", help="Collect a test for each op, check and dtype of the config.")
    group.addoption("--opcheck-config", metavar="PATH", help="The same, with this config in place of the nearest.")
    parser.addini("opcheck", "Always collect opcheck's tests.", type="bool", default=False)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("opcheck") or config.getoption("opcheck_config") or config.getini("opcheck"):
        from opcheck.tools.gate.pytest_items import Collection

        config.pluginmanager.register(Collection(config), "opcheck-collection")
