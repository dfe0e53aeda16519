"""Times `opcheck run minimum fmin` against `python -c "import numpy"`, turn and turn about."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 15
MAIN_JOB = [str(Path(sys.executable).with_name("opcheck")), "run", "minimum", "fmin"]
BASELINE = [sys.executable, "-c", "import numpy"]


def seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    report = json.loads(subprocess.run([*MAIN_JOB, "--json", "-"], check=True, capture_output=True).stdout)
    rounds = [(seconds(BASELINE), seconds(MAIN_JOB)) for _ in range(ROUNDS)]
    baseline, job = map(statistics.median, zip(*rounds, strict=True))
    print(f"cases judged              {sum(result['cases'] for result in report['results'])} (target: 2000)")
    print(f"import numpy              {baseline:.3f} s")
    print(f"opcheck run minimum fmin  {job:.3f} s")
    print(f"ratio of the medians      {job / baseline:.1f} (target: at most 8)")


if __name__ == "__main__":
    main()
