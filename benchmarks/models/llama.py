"""A small Llama with random weights."""

import torch
from transformers import LlamaConfig, LlamaForCausalLM


def get_model():
    sizes = {"vocab_size": 200, "hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2}
    return LlamaForCausalLM(LlamaConfig(**sizes, num_attention_heads=4, num_key_value_heads=2))


def get_inputs():
    tokens, mask = torch.randint(200, (2, 24)), torch.ones(2, 24, dtype=torch.int64)
    mask[1, :5] = 0
    return {"input_ids": tokens, "attention_mask": mask, "labels": tokens}
