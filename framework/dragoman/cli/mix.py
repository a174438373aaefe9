"""`dragoman mix`: interpolates several ARPA files into one."""

import argparse
from pathlib import Path


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "dragoman mix",
        description="Interpolate ARPA files of any orders and vocabularies into one, with the "
        "weights that suit a text best.",
    )
    parser.add_argument("files", type=Path, nargs="+", metavar="LM", help="ARPA, plain or gzipped")
    parser.add_argument("--dev", type=Path, required=True, help="tokenised text, a sentence a line")
    parser.add_argument("--arpa", type=Path, required=True, help="the file to write; .gz packs it")
    args = parser.parse_intermixed_args(argv)

    from dragoman.arpa.mix import mix
    from dragoman.arpa.write import check_target, write_arpa

    check_target(args.arpa, [*args.files, args.dev])
    mixed = mix(args.files, args.dev)
    written = write_arpa(mixed.table, args.arpa)
    print("weight  perplexity")
    for path, weight, perplexity in zip(args.files, mixed.weights, mixed.perplexities, strict=True):
        print(f"{weight:6.4f}  {perplexity:10.2f}  {path}")
    print(f"{mixed.exact:18.2f}  the exact mixture")
    print(f"{mixed.approximate:18.2f}  {args.arpa}")
    print(f"Dev tokens: {mixed.tokens:,}. Left out, as unknown to every file: {mixed.oov:,}.")
    print(written)
