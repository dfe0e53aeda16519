"""PyTorch's ATen calls through `torch.compile`, with its default compiler, Inductor."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from opcheck.backends.base import Tensors
from opcheck.backends.frameworks.torch_backend import TorchBackend  # before torch, for which it sets the environment

# isort: split
import torch
import torch._dynamo
import torch._functorch.config
import torch._inductor.config

from opcheck.backends.graphs import Function, Graphs
from opcheck.cases.case import Case
from opcheck.cases.compilations import signature
from opcheck.cases.support import Support
from opcheck.core.errors import UsageError, one_line
from opcheck.spec.model import Spec

_MOST_CALLS = {"forward": 30, "grad": 20}  # an elementwise call compiles in under half the time, and gets twice as many
_NEEDS_VALUES = ("DataDependentOutputException", "DynamicOutputShapeException", "GuardOnDataDependentSymNode")
_NOT_COMPILED = "torch.compile is switched off, and ran the call in eager mode; see TORCH_COMPILE_DISABLE"


class _InductorGraphs(Graphs):
    def compiled(self, function: Function, shared: bool = False) -> Function:
        raised: list[Exception] = []

        def call(tensors: Any) -> Any:
            try:
                return function(tensors)
            except Exception as error:
                raised.append(error)
                raise

        # Dynamo takes `call` as one node, so it does not trace opcheck's code; the stages after it see the ATen calls.
        # The module has code of its own, so no other graph's cache entry can match it.
        graph = torch.fx.Graph()
        graph.output(graph.call_function(torch.compiler.allow_in_graph(call), (graph.placeholder("tensors"),)))
        module = torch.fx.GraphModule(torch.nn.Module(), graph)
        options: Any = None
        if shared and getattr(torch._inductor.config, "_post_fusion_custom_pass", "absent") is None:
            options = {"_post_fusion_custom_pass": _in_phases, "reorder_for_peak_memory": False}
        compiled = torch.compile(module.forward, fullgraph=True, dynamic=False, options=options)

        def run(tensors: Any) -> Any:
            raised.clear()
            try:
                return compiled(tensors)
            except Exception as error:
                raise (raised[0] if raised else error) from None  # Dynamo's own message buries the cause

        return run

    def finish(self, arguments: Sequence[Any], results: Sequence[Any]) -> None:
        """The backward graph is compiled when it is first needed."""
        outputs = [tensor for result in results for tensor in result if tensor.requires_grad]
        leaves = [tensor for tensors in arguments for tensor in tensors if tensor.requires_grad]
        if outputs:
            torch.autograd.grad(outputs, leaves, [torch.ones_like(one) for one in outputs], allow_unused=True)


class TorchCompileBackend(TorchBackend):
    few_shapes = True
    inferences = ()  # they are those of eager torch
    graphs: Graphs

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.info = replace(self.info, name="torch-compile")
        self.graphs = _InductorGraphs()
        self._output_keys: dict[Hashable, list[str]] = {}
        self.host_user_kernels()
        torch._dynamo.config.suppress_errors = False
        torch._inductor.config.compile_threads = 1  # the jobs are the parallelism
        # Their keys leave out a lowering that `--import` has changed. The cache of compiled C++ goes by its source.
        torch._inductor.config.fx_graph_cache = False
        torch._functorch.config.enable_autograd_cache = False

    def warm_up(self) -> None:
        """The first compilation probes the processor and builds a header, which every fork would do again."""
        try:
            self.graphs.compiled(lambda x: _being_compiled(x).cos())(torch.ones(64, device=self._device))
        except Exception as error:
            raise UsageError(f"--backend torch-compile cannot compile: {one_line(self.describe(error))}") from None

    def support(self, spec: Spec) -> Support:
        if len(self.graphs):
            torch.compiler.reset()
            self.graphs, self._output_keys = _InductorGraphs(), {}
        calls = {check: most * (2 if spec.elementwise else 1) for check, most in _MOST_CALLS.items()}
        return replace(
            super().support(spec), second_gradient=None, tangent=None, modes=("dynamic",), compiled_calls=calls
        )

    def call(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool = False) -> dict[str, Any]:
        eager, kind = super().call, signature(case)
        keys = [key for key in tensors if key not in case.scalars]
        numbers = {key: tensors[key] for key in case.scalars}
        order, written = list(tensors), spec.prototype.overwritten_keys(tensors)

        def call(given: Any) -> list[Any]:
            named = {key: _being_compiled(tensor) for key, tensor in zip(keys, given, strict=True)} | numbers
            if inplace and case.check == "grad":  # or each call would add to the other slots' history
                named |= {key: named[key].clone() for key in written}
            outputs = eager(spec, case, {key: named[key] for key in order}, inplace)
            self._output_keys[kind] = list(outputs)
            return list(outputs.values())

        for key in keys if "dynamic" in case.modes else ():
            torch._dynamo.maybe_mark_dynamic(tensors[key], list(range(tensors[key].ndim)))
        # `x %= x` would leave a divisor of 0 in its slot.
        results = self.graphs.run(case, call, [tensors[key] for key in keys], may_share=not (inplace and case.shared))
        return dict(zip(self._output_keys[kind], results, strict=True))

    def is_unsupported(self, error: Exception) -> bool:
        """Without `fullgraph`, a call that cannot be traced would run in eager mode."""
        is_untraceable = isinstance(error, torch._dynamo.exc.Unsupported) or type(error).__name__ in _NEEDS_VALUES
        is_untraceable |= isinstance(error, TypeError) and "FakeTensor" in str(error)  # a value was wanted as a length
        return is_untraceable or super().is_unsupported(error)

    def describe(self, error: BaseException) -> str:
        """Without the compiler's command and files, which differ between machines."""
        error = getattr(error, "inner_exception", error)
        if type(error).__name__ == "CppCompileError" and (said := re.search("error: (.*)", str(error))):
            return f"CppCompileError: {said[1]}"
        return super().describe(error)


def _in_phases(nodes: list[Any]) -> list[Any]:
    """Orders a graph's kernels, once they are fused, so that generated ones and library calls alternate least often.

    Inductor starts a new C++ file after each library call, and each file takes a second to compile.
    """
    of_buffer: dict[str, int] = {}
    phases = []
    for node in nodes:
        phase = max((of_buffer.get(needed.name, 0) for needed in node.unmet_dependencies), default=0)
        phases.append(phase := phase + (phase + node.is_extern()) % 2)  # library calls have the odd ones
        of_buffer |= dict.fromkeys(node.get_buffer_names(), phase)
    return [nodes[position] for position in sorted(range(len(nodes)), key=phases.__getitem__)]


def _being_compiled(tensor: Any) -> Any:
    if type(tensor).__name__ == "Tensor":  # the compiler's are of subclasses
        raise RuntimeError(_NOT_COMPILED)
    return tensor
