"""Tiny models in each family's real layout, taught through transformers' own tokenizers.

So they translate only if they are prompted as transformers prompts the real ones.
"""

import json

import pytest
from threadpoolctl import threadpool_limits

# Model-written.
TEXTS = {
    "en": ["good day", "good night"],
    "de": ["guten tag", "gute nacht"],
    "fr": ["bon jour", "bonne nuit"],
}
NLLB_CODES = {"en": "eng_Latn", "de": "deu_Latn", "fr": "fra_Latn"}
SIZES = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
BART = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in SIZES.items()}
BART |= {"d_model": 32, "dropout": 0.0, "attention_dropout": 0.0, "init_std": 0.2}
ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.:"


def libraries():
    names = "torch", "transformers", "sentencepiece", "ctranslate2"
    return [pytest.importorskip(name) for name in names][:3]


def pieces(path, texts, **options):
    """Train a SentencePiece model, and list its pieces."""
    sentencepiece = libraries()[2]
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*texts * 20, ALPHABET]),
            model_writer=file,
            vocab_size=150,
            hard_vocab_limit=False,
            character_coverage=1.0,
            minloglevel=2,
            **options,
        )
    model = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return [model.id_to_piece(n) for n in range(len(model))]


def taught(folder, model, tokenizer, batches):
    torch = libraries()[0]
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    with threadpool_limits(1):  # more threads only wait for one another
        for _ in range(120 if batches else 0):
            optimizer.zero_grad()
            sum(model(**batch).loss for batch in batches).backward()
            optimizer.step()
            if model.config.model_type == "marian":  # whose decoder starts from a zero embedding
                model.model.shared.weight.data[model.config.pad_token_id] = 0
    for part in tokenizer, model:
        part.save_pretrained(folder)
    return folder


def examples(encode, directions=(("en", "de"), ("en", "fr"), ("de", "en"))):
    pairs = ((s, t, a, b) for s, t in directions for a, b in zip(TEXTS[s], TEXTS[t], strict=True))
    return [encode(*pair) for pair in pairs]


def marian(folder, source="en", target="de", words=None):
    """With `words`, by language, it has those in its vocabulary and is left untrained."""
    torch, transformers, _ = libraries()
    folder.mkdir(parents=True)
    sides = {"source.spm": source, "target.spm": target}
    found = [
        p for file, lang in sides.items() for p in pieces(folder / file, (words or TEXTS)[lang])
    ]
    vocabulary = [*dict.fromkeys(["</s>", "<unk>", *(p for p in found if p != "<s>"), "<pad>"])]
    (folder / "vocab.json").write_text(json.dumps({w: n for n, w in enumerate(vocabulary)}))
    files = (str(folder / name) for name in (*sides, "vocab.json"))
    tokenizer = transformers.MarianTokenizer(*files, source_lang=source, target_lang=target)
    pad = len(vocabulary) - 1
    config = transformers.MarianConfig(
        **BART, vocab_size=pad + 1, pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0
    )
    torch.manual_seed(0)

    def encode(source, target, a, b):
        return tokenizer(a, text_target=b, return_tensors="pt")

    batches = [] if words else examples(encode, [(source, target)])
    return taught(folder, transformers.MarianMTModel(config), tokenizer, batches)


def _m2m_100(folder, tokenizer, size, codes):
    torch, transformers, _ = libraries()
    layerdrop = {"encoder_layerdrop": 0.0, "decoder_layerdrop": 0.0}
    config = transformers.M2M100Config(**BART, **layerdrop, vocab_size=size)
    torch.manual_seed(0)

    def encode(source, target, a, b):
        tokenizer.src_lang, tokenizer.tgt_lang = codes[source], codes[target]
        return tokenizer(a, text_target=b, return_tensors="pt")

    model = transformers.M2M100ForConditionalGeneration(config)
    return taught(folder, model, tokenizer, examples(encode))


def m2m(folder):
    transformers = libraries()[1]
    folder.mkdir(parents=True)
    found = pieces(spm := folder / "sentencepiece.bpe.model", all_texts(), model_type="bpe")
    vocabulary = dict.fromkeys(["<s>", "<pad>", "</s>", "<unk>", *found])
    (folder / "vocab.json").write_text(json.dumps({w: n for n, w in enumerate(vocabulary)}))
    tokenizer = transformers.M2M100Tokenizer(str(folder / "vocab.json"), str(spm))
    size = len(vocabulary) + len(tokenizer.lang_code_to_id) + tokenizer.num_madeup_words
    _m2m_100(folder, tokenizer, size, {lang: lang for lang in TEXTS})
    # The published model lists its language tokens so.
    tokens = {"additional_special_tokens": list(tokenizer.lang_token_to_id)}
    (folder / "special_tokens_map.json").write_text(json.dumps(tokens))
    (folder / "tokenizer_config.json").write_text('{"src_lang": null, "tgt_lang": null}')
    return folder


def nllb(folder):
    transformers = libraries()[1]
    vocabulary = ["<s>", "<pad>", "</s>", "<unk>", "▁", *ALPHABET, "▁g"]
    tokenizer = transformers.NllbTokenizer({w: n for n, w in enumerate(vocabulary)}, [("▁", "g")])
    return _m2m_100(folder, tokenizer, len(tokenizer), NLLB_CODES)


def madlad(folder):
    torch, transformers, _ = libraries()
    folder.mkdir(parents=True)
    tags = [f"<2{lang}>" for lang in TEXTS]
    special = {"unk_id": 0, "bos_id": -1, "pad_id": 1, "eos_id": 2, "user_defined_symbols": tags}
    found = pieces(folder / "spiece.model", all_texts(), **special)
    tokenizer = transformers.T5Tokenizer.from_pretrained(folder, extra_ids=0)
    config = transformers.T5Config(
        vocab_size=len(found), d_model=32, d_kv=16, d_ff=64, num_layers=1, num_heads=2,
        dropout_rate=0.0, feed_forward_proj="gated-gelu", decoder_start_token_id=0,
        pad_token_id=1, eos_token_id=2,
    )  # fmt: skip
    torch.manual_seed(0)

    def encode(source, target, a, b):
        return tokenizer(f"<2{target}> {a}", text_target=b, return_tensors="pt")

    model = transformers.T5ForConditionalGeneration(config)
    return taught(folder, model, tokenizer, examples(encode))


def all_texts():
    return [text for texts in TEXTS.values() for text in texts]
