"""The ATen overloads that real training steps dispatch: seven small transformers models, each with AdamW."""

from collections.abc import Iterator
from typing import Any

import torch
import transformers
from torch.utils._python_dispatch import TorchDispatchMode

_WIDTHS = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
_TEXT = {**_WIDTHS, "vocab_size": 50}


def models() -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each with the arguments of a call that returns a loss."""
    t, tokens = transformers, torch.randint(3, 50, (2, 8))
    text = {"input_ids": tokens, "labels": tokens, "attention_mask": torch.arange(8) < torch.tensor([[8], [5]])}
    images = {"pixel_values": torch.randn(2, 3, 32, 32), "labels": torch.tensor([0, 1])}
    yield t.GPT2LMHeadModel(t.GPT2Config(n_embd=16, n_layer=1, n_head=2, vocab_size=50)), text
    yield t.LlamaForCausalLM(t.LlamaConfig(**_TEXT, num_key_value_heads=1)), text
    yield t.MixtralForCausalLM(t.MixtralConfig(**_TEXT, num_key_value_heads=1, output_router_logits=True)), text
    yield t.BertForMaskedLM(t.BertConfig(**_TEXT)), text
    yield t.ViTForImageClassification(t.ViTConfig(**_WIDTHS, image_size=32)), images
    yield t.ResNetForImageClassification(t.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])), images
    sides = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sides.items()}
    special = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 1}
    speech = t.WhisperConfig(vocab_size=50, d_model=16, num_mel_bins=4, max_source_positions=6, **sizes, **special)
    yield t.WhisperForConditionalGeneration(speech), {"input_features": torch.randn(2, 4, 12), "labels": tokens}


def step(model: Any, arguments: dict[str, Any]) -> None:
    """Forward and backward, clipping, and a step of each of AdamW's three implementations."""
    model.train()(**arguments).loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
    for implementation in ({"foreach": False}, {"foreach": True}, {"fused": True}):
        torch.optim.AdamW(model.parameters(), **implementation).step()


def overloads() -> set[str]:
    names = set()

    class Names(TorchDispatchMode):
        def __torch_dispatch__(self, overload: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            if overload.namespace == "aten":
                names.add(str(overload).removeprefix("aten."))
            return overload(*args, **(kwargs or {}))

    torch.manual_seed(0)
    transformers.logging.set_verbosity_error()
    for model, arguments in models():
        with Names():
            step(model, arguments)
    return names
