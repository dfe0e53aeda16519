"""distilgpt2 with its real weights, on 128 tokens of text."""

from transformers import AutoModelForCausalLM, AutoTokenizer

NAME = "distilbert/distilgpt2"
TEXT = "A kernel that is right on average can still be wrong at the one element that matters, so each is judged. "


def get_model():
    return AutoModelForCausalLM.from_pretrained(NAME)


def get_inputs():
    tokens = AutoTokenizer.from_pretrained(NAME)(TEXT * 8, return_tensors="pt").input_ids[:, :128]
    return {"input_ids": tokens, "labels": tokens}
