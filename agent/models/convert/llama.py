"""SmolLM2's weights (Llama layout, bfloat16) to an 8-bit GGUF file."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray

_QUANTISATION = gguf.GGMLQuantizationType.Q8_0


def convert(source: Path, target: Path) -> None:
    config = _json(source / "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    _describe_network(writer, config)
    _describe_tokenizer(writer, config, source)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = safetensors.deserialize((source / "model.safetensors").read_bytes())  # type: ignore[no-untyped-call]
    for name, tensor in sorted(tensors):
        weights = _from_bfloat16(tensor["data"]).reshape(tensor["shape"])
        if ".q_proj." in name or ".k_proj." in name:
            weights = _interleave_rotary_halves(weights, _head_size(config))
        renamed = names.get_name(name, try_suffixes=(".weight",)) or name
        if weights.ndim > 1:
            writer.add_tensor(renamed, gguf.quantize(weights, _QUANTISATION), raw_dtype=_QUANTISATION)
        else:
            writer.add_tensor(renamed, weights)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for key, record in {
        "num_hidden_layers": writer.add_block_count,
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "num_attention_heads": writer.add_head_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "max_position_embeddings": writer.add_context_length,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }.items():
        record(config[key])
    writer.add_rope_dimension_count(_head_size(config))


def _describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], source: Path) -> None:
    tokenizer = _json(source / "tokenizer.json")
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    types = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        if added["special"]:
            types[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(types)
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_add_bos_token(False)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(_json(source / "tokenizer_config.json")["chat_template"])


def _from_bfloat16(data: bytes) -> NDArray[np.float32]:
    """numpy lacks the type, which is the upper half of a float32."""
    return np.left_shift(np.frombuffer(data, np.uint16), 16, dtype=np.uint32).view(np.float32)


def _interleave_rotary_halves(weights: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """Transformers keeps each head's rotary pairs in two halves; llama.cpp keeps each pair together."""
    rows = np.arange(len(weights)).reshape(-1, 2, head_size // 2)
    return weights[rows.transpose(0, 2, 1).ravel()]


def _head_size(config: dict[str, Any]) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())
