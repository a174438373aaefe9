"""Model-written pairs whose writer had not seen the check. Run with -s for the counts."""

import csv
from pathlib import Path

from dragoman.meaning import differences


def test_every_unsafe_pair_is_refused_and_some_paraphrases_pass():
    with Path(__file__).with_name("heldout_pairs.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    def passes(row):
        a, b, lang = row["a"], row["b"], row["lang"]
        return not differences(a, b, lang), not differences(b, a, lang)

    unsafe = [row for row in rows if row["kind"] != "same"]
    same = [row for row in rows if row["kind"] == "same"]
    missed = [row for row in unsafe if any(passes(row))]
    passed = sum(all(passes(row)) for row in same)
    print(f"unsafe refused {len(unsafe) - len(missed)}/{len(unsafe)}")
    print(f"same passed {passed}/{len(same)}")
    for name, group in (("unsafe", unsafe), ("same", same)):
        kinds = [{d.kind for d in differences(row["a"], row["b"], row["lang"])} for row in group]
        print(f"{name} refused for wording alone {kinds.count({'wording'})}/{len(group)}")
    assert unsafe
    assert not missed
    assert passed >= len(same) / 4
