"""The ids that mean the same in every vocabulary and every index."""

UNK, BOS, EOS = range(3)  # the words <unk>, <s> and </s>
ROOT = 0  # the node of the empty n-gram
ABSENT = -1  # in place of the node of an n-gram that the index lacks
