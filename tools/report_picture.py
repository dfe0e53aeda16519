"""Writes docs/report.png, the README's picture: the HTML report of a real run. It needs playwright and Chromium."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
OPS = ("fmin", "minimum", "exp", "tanh", "gelu", "matmul")
COMMAND = ("run", *OPS, "--backend", "paddle", "--dtype", "float16,bfloat16,float32,float64,int32,int64")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        opcheck = Path(sys.executable).with_name("opcheck")
        subprocess.run([opcheck, *COMMAND, "--html", "report.html"], cwd=folder)
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1100, "height": 866})
        page.goto(Path(folder, "report.html").as_uri())
        page.screenshot(path=ROOT / "docs/report.png")


if __name__ == "__main__":
    main()
