"""A script that exports a CTC model to ONNX, in 8 bits: `ctc_export.py FOLDER FILE [ADAPTER]`.

CTranslate2 runs only wav2vec2 with a layer norm in every convolution, unlike the base model.
"""

import sys
from typing import Any


def export(folder: str, file: str, adapter: str | None = None) -> None:
    """Write the graph from `samples` [1, n], or features [1, n, d], to logits [1, frames, labels].

    `adapter` is the code of the language whose adapter and output layer to load, as for MMS.
    """
    import numpy as np
    import onnx
    import torch
    import transformers
    from onnxruntime.quantization import matmul_nbits_quantizer as nbits

    # A conformer's fused attention, with its bias for positions, does not export.
    is_conformer = hasattr(
        transformers.AutoConfig.from_pretrained(folder), "position_embeddings_type"
    )
    attention: dict[str, Any] = {"attn_implementation": "eager"} if is_conformer else {}
    model, report = transformers.AutoModelForCTC.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True, **attention
    )
    # transformers makes missing weights up at random. Only training uses the mask's embedding.
    if missing := [key for key in report["missing_keys"] if not key.endswith("masked_spec_embed")]:
        raise ValueError(f"it lacks the weights {min(missing)}")
    if adapter:
        model.load_adapter(adapter)
    extract = transformers.AutoFeatureExtractor.from_pretrained(folder)
    rate = extract.sampling_rate
    example = extract(np.sin(np.arange(rate)), sampling_rate=rate, return_tensors="pt")
    program = torch.onnx.export(
        model.eval(),
        (example[extract.model_input_names[0]],),
        input_names=["samples"],
        dynamic_shapes=[{1: torch.export.Dim.DYNAMIC}],
        opset_version=20,  # the first with GELU
    )
    assert program
    # Weights and, at level 4, activations get a scale for each block of 128. `quantize_dynamic`
    # has one scale for all activations, and three times the error.
    config = nbits.DefaultWeightOnlyQuantConfig(is_symmetric=True, accuracy_level=4, bits=8)
    quantizer = nbits.MatMulNBitsQuantizer(program.model_proto, algo_config=config)
    quantizer.process()
    onnx.save(quantizer.model.model, file)


if __name__ == "__main__":
    try:
        export(*sys.argv[1:])
    except Exception as error:  # the caller shows the last line
        sys.exit(str(error).strip().partition("\n")[0])
