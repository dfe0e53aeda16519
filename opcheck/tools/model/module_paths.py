"""Which module of a torch model is running, or is being differentiated."""

from bisect import bisect_right
from contextlib import ExitStack
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook

OUTSIDE = "the code around the modules"
_MOST_MARKS = 2**17


class ModulePaths:
    def __init__(self) -> None:
        self._paths: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
        self._open = [OUTSIDE]
        # Autograd numbers its nodes as it makes them. From each of these numbers on, they belong to that path.
        self._marks: list[tuple[int, str]] = [(0, OUTSIDE)]
        self._last_backward = OUTSIDE

    def follow(self, stack: ExitStack) -> None:
        """Until the stack is closed."""
        stack.enter_context(register_module_forward_pre_hook(self._enter_module))
        stack.enter_context(register_module_forward_hook(self._leave, always_call=True))
        stack.enter_context(register_optimizer_step_pre_hook(lambda one, *_: self._enter(f"{type(one).__name__}.step")))
        stack.enter_context(register_optimizer_step_post_hook(self._leave))

    def current(self) -> tuple[str, bool]:
        """The path, and whether this is the backward pass."""
        node = torch._C._current_autograd_node()
        if node is None or len(self._open) > 1:  # checkpointing runs modules again in the backward pass
            return self._open[-1], node is not None
        if not hasattr(node, "variable"):  # a leaf's node has no number, and runs after the node that used the leaf
            place = bisect_right(self._marks, node._sequence_nr(), key=lambda mark: mark[0])
            self._last_backward = self._marks[max(place - 1, 0)][1]
        return self._last_backward, True

    def _enter_module(self, module: Any, _: Any) -> None:
        if module not in self._paths:
            is_root, kind = len(self._open) == 1, type(module).__name__
            for path, part in module.named_modules(prefix="" if is_root else f"{self._open[-1]}.{kind}"):
                self._paths.setdefault(part, path or kind)
        self._enter(self._paths[module])

    def _enter(self, path: str) -> None:
        self._open.append(path)
        self._mark()

    def _leave(self, *_: Any) -> None:
        if len(self._open) > 1:
            self._open.pop()
        self._mark()

    def _mark(self) -> None:
        number = torch.autograd._get_sequence_nr()
        if number == self._marks[-1][0]:
            self._marks.pop()
        if not self._marks or number > self._marks[-1][0]:
            self._marks.append((number, self._open[-1]))
        if len(self._marks) > _MOST_MARKS:
            del self._marks[: _MOST_MARKS // 2]
