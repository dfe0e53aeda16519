"""`--changed`: the ops that a change since a git ref can have touched. In doubt, all."""

import ast
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from opcheck.core.errors import UsageError
from opcheck.engine.config.model import is_file
from opcheck.tools.gate.backend_gate import BackendGate

_LIBRARIES = ("*.so", "*.so.[0-9]*", "*.dylib", "*.cubin", "*.ptx", "*.fatbin", "*.hsaco")
_PROSE = ("*.md", "*.rst", "*.png", "*.jpg", "*.svg", "*.pyc", "LICENSE*", "README*", "CHANGELOG*", ".gitignore")


def narrow_to_changes(backends: Sequence[BackendGate], ref: str, written: Sequence[Path] = ()) -> list[str]:
    """Returns notes that say what was chosen, and why. The gate itself writes to the paths in `written`."""
    flag = f"--changed {ref}"
    try:
        changed, visible = _changes(ref, backends[0].records.config.folder)
    except _NoHistoryError as error:
        return [f"{flag}: every op is checked, because {error}"]
    imports = _Imports(backends[0].records.config.folder)
    chosen = [_reasons(backend, changed, visible, imports) for backend in backends]
    understood = {path for _, paths in chosen for path in paths}
    for path in sorted(changed):
        how = "changed" if path in visible or not path.exists() else "may have been rebuilt (git ignores it)"
        if doubt := _doubt(backends[0], path, path in understood, written):
            return [f"{flag}: every op is checked, because {os.path.relpath(path)} {how}, {doubt}"]
    notes = []
    for backend, (reasons, _) in zip(backends, chosen, strict=True):
        backend.narrow_to({op for ops in reasons.values() for op in ops})
        where = f" on {backend.label}" * (len(backends) > 1)
        for reason, ops in reasons.items():
            names = "every op" if len(ops) > 12 and set(ops) == backend.selection.specs.keys() else ", ".join(ops)
            notes.append(f"{flag}: {names}{where}: {reason}")
    return notes or [f"{flag} selects nothing: no spec, reference, kernel file or mapped source has changed"]


class _NoHistoryError(Exception):
    pass


def _git(folder: Path, *words: str) -> str | None:
    try:
        done = subprocess.run(["git", *words], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    except OSError:
        raise _NoHistoryError("git is not installed") from None
    return os.fsdecode(done.stdout).removesuffix("\n") if done.returncode == 0 else None


def _changes(ref: str, folder: Path) -> tuple[set[Path], set[Path]]:
    """The files that differ from where HEAD left the ref, committed or not; and all files that git looks at."""
    if (top := _git(folder, "rev-parse", "--show-toplevel")) is None:
        raise _NoHistoryError("this is no git repository")
    root = Path(top)

    def files(*words: str) -> set[Path]:
        if (listing := _git(root, words[0], "-z", *words[1:])) is None:
            raise _NoHistoryError(f"git {words[0]} failed")
        return {(root / name).resolve() for name in listing.split("\0") if name}

    if not (commit := _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")):
        raise _NoHistoryError("git knows no such commit (a shallow clone may lack it)")
    base = _git(root, "merge-base", commit, "HEAD") or commit
    untracked = files("ls-files", "--others", "--exclude-standard")
    # git cannot say whether a library that it ignores has been rebuilt.
    libraries = files(
        "ls-files", "--others", "--ignored", "--exclude-standard", "--", *_LIBRARIES, ":!*site-packages/*"
    )
    changed = files("diff", "--name-only", "--no-renames", base, "--") | untracked | libraries
    return changed, files("ls-files") | untracked


class _Imports:
    """The project's Python files that a file imports, found without running any."""

    def __init__(self, project: Path) -> None:
        self._roots = (project, project / "src")
        self._direct: dict[Path, set[Path]] = {}

    def of(self, file: Path) -> set[Path]:
        found, waiting = set[Path](), [file]
        while waiting:
            if (path := waiting.pop()) not in self._direct:
                self._direct[path] = {one.resolve() for one in self._candidates(path, file.parent) if one.is_file()}
            waiting += self._direct[path] - found
            found |= self._direct[path]
        return found - {file}

    def _candidates(self, path: Path, start: Path) -> Iterator[Path]:
        try:
            tree = ast.parse(path.read_bytes())
        except (OSError, SyntaxError, ValueError):
            return  # loading it will say what is wrong
        for node in ast.walk(tree):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            module, level = getattr(node, "module", None) or "", getattr(node, "level", 0)
            for folder in path.parents[level - 1 : level] if level else (path.parent, start, *self._roots):
                for alias in node.names:
                    parts = [part for part in f"{module}.{alias.name}".split(".") if part]
                    for place in (folder.joinpath(*parts[: count + 1]) for count in range(len(parts))):
                        yield from (place.with_suffix(".py"), place / "__init__.py")


def _reasons(
    backend: BackendGate, changed: set[Path], visible: set[Path], imports: _Imports
) -> tuple[dict[str, list[str]], set[Path]]:
    """The selected ops by why they are chosen, and the changed files whose reach is known."""
    reasons: defaultdict[str, list[str]] = defaultdict(list)
    understood, selected = set(), backend.selection.specs
    kernel_file = [("kernel file", Path(backend.job.backend.name))] * is_file(backend.name)
    kernel_file += [("kernel file", Path(name)) for name in backend.job.backend.imports if is_file(name)]
    suites = [suite.resolve() for suite in backend.job.suites]
    for op, spec in (backend.job.ops.specs | selected).items():
        found = []
        for role, path in dict.fromkeys(
            (role, path.resolve()) for role, path in (*backend.job.ops.files(spec), *kernel_file)
        ):
            name = os.path.relpath(path)
            touched = sorted(changed & imports.of(path)) if path.suffix == ".py" else []
            understood |= {path, *touched}
            found += [f"the {role} {name} changed"] * (path in changed)
            found += [f"{os.path.relpath(one)} changed, which the {role} {name} imports" for one in touched]
            ignored = sorted(one for one in imports.of(path) - visible - {path}) if role == "kernel file" else []
            found += [f"git does not track {os.path.relpath(one)}, which the {role} imports" for one in ignored]
            if path not in visible and (role == "kernel file" or any(map(path.is_relative_to, suites))):
                found.append(f"git does not track the {role} {name}")
        for reason in found if op in selected else ():
            reasons[reason].append(op)
    config = backend.records.config
    for glob, patterns in config.sources.items():
        try:
            ops = {spec.op for pattern in patterns for spec in backend.job.ops.matching(pattern)}
        except UsageError as error:
            raise UsageError(f"{config.path}: sources: {error}") from None
        matches = sorted(path for path in changed if _matches(os.path.relpath(path, config.folder.resolve()), glob))
        understood.update(matches)
        if matches and (mapped := [op for op in selected if op in ops]):
            reasons[f"{os.path.relpath(matches[0])} changed, which `sources` maps by {glob}"] = mapped
    return reasons, understood


def _matches(path: str, glob: str) -> bool:
    """`*` crosses folders, `**/` may stand for none, and a folder stands for all that it holds."""
    glob = os.path.normpath(glob)
    return any(fnmatchcase(path, one) for one in (glob, glob.replace("**/", ""), f"{glob}/*"))


def _doubt(backend: BackendGate, path: Path, is_understood: bool, written: Sequence[Path]) -> str | None:
    config = backend.records.config
    if path in [one.resolve() for one in (config.path, config.known_failures, config.coverage) if one]:
        return "which says what the gate checks"
    # Regression cases are replayed anyway.
    harmless = (config.regressions, *written)
    if is_understood or any(path.is_relative_to(one.resolve()) for one in harmless):
        return None
    if any(fnmatchcase(path.name, pattern) for pattern in _PROSE):
        return None
    return "and nothing says which ops depend on it (`sources` in the config can)"
