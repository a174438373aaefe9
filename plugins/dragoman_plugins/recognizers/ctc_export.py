"""A script that exports a wav2vec2 model to ONNX, in 8 bits: `python ctc_export.py FOLDER FILE`.

CTranslate2 runs only the variant with a layer norm in every convolution, unlike the base model.
"""

import sys


def export(folder: str, file: str) -> None:
    """Write the graph from `samples` [1, n] to logits [1, frames, labels]."""
    import onnx
    import torch
    import transformers
    from onnxruntime.quantization import matmul_nbits_quantizer as nbits

    model, report = transformers.AutoModelForCTC.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True
    )
    # transformers makes missing weights up at random. Only training uses the mask's embedding.
    if missing := set(report["missing_keys"]) - {"wav2vec2.masked_spec_embed"}:
        raise ValueError(f"it lacks the weights {min(missing)}")
    program = torch.onnx.export(
        model.eval(),
        (torch.zeros(1, 16_000),),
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
