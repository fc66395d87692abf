"""Whisper's weights to the 8-bit CTranslate2 folder that faster-whisper loads."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from safetensors.numpy import load_file

from agent.models.convert.layers import Layers, fill

_TIMESTAMP_SECONDS = 0.02


def convert(source: Path, target: Path) -> None:
    config, generation, tokenizer = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "generation_config", "tokenizer")
    )
    stored = load_file(source / "model.safetensors")
    weights = {name.removeprefix("model."): array.astype(np.float32) for name, array in stored.items()}
    # Keys have no bias, but are stacked with queries and values, which do.
    for name in [name for name in weights if name.endswith("k_proj.weight")]:
        weights[name.replace("weight", "bias")] = np.zeros(len(weights[name]), np.float32)

    sides = ("encoder", "decoder")
    model = specs.WhisperSpec(*(config[f"{side}_{size}"] for side in sides for size in ("layers", "attention_heads")))
    fill(_layers(model), weights)
    for side in sides:
        getattr(model, side).position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    model.decoder.embeddings.weight = model.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    numbers = tokenizer["model"]["vocab"] | {added["content"]: added["id"] for added in tokenizer["added_tokens"]}
    timestamps = (f"<|{step * _TIMESTAMP_SECONDS:.2f}|>" for step in range(config["vocab_size"] - len(numbers)))
    model.register_vocabulary([*sorted(numbers, key=numbers.get), *timestamps])
    model.config.suppress_ids = generation["suppress_tokens"]
    model.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    model.config.alignment_heads = generation["alignment_heads"]
    model.config.lang_ids = sorted(generation["lang_to_id"].values())
    model.validate()
    model.optimize(quantization="int8")
    target.mkdir()
    model.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _layers(model: Any) -> Layers:
    layers = [(model.encoder.conv1, ["encoder.conv1"]), (model.encoder.conv2, ["encoder.conv2"])]
    for side, stack in (("encoder", model.encoder), ("decoder", model.decoder)):
        layers.append((stack.layer_norm, [f"{side}.layer_norm"]))
        for number, layer in enumerate(stack.layer):
            within = [
                (layer.self_attention.linear[0], ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"]),
                (layer.self_attention.linear[1], ["self_attn.out_proj"]),
                (layer.self_attention.layer_norm, ["self_attn_layer_norm"]),
                (layer.ffn.linear_0, ["fc1"]),
                (layer.ffn.linear_1, ["fc2"]),
                (layer.ffn.layer_norm, ["final_layer_norm"]),
            ]
            if side == "decoder":
                within += [
                    (layer.attention.linear[0], ["encoder_attn.q_proj"]),
                    (layer.attention.linear[1], ["encoder_attn.k_proj", "encoder_attn.v_proj"]),
                    (layer.attention.linear[2], ["encoder_attn.out_proj"]),
                    (layer.attention.layer_norm, ["encoder_attn_layer_norm"]),
                ]
            layers += [(spec, [f"{side}.layers.{number}.{name}" for name in names]) for spec, names in within]
    return layers
