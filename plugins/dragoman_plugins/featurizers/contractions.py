"""Expands English contractions."""

_IRREGULAR = {
    "ain't": ("is", "not"),
    "can't": ("can", "not"),
    "cannot": ("can", "not"),
    "let's": ("let", "us"),
    "shan't": ("shall", "not"),
    "won't": ("will", "not"),
}
_CLITICS = {"n't": "not", "'d": "would", "'ll": "will", "'m": "am", "'re": "are", "'ve": "have"}
_PRO_FORMS = {
    "he",
    "she",
    "it",
    "that",
    "here",
    "there",
    "how",
    "what",
    "when",
    "where",
    "who",
    "why",
}


def expand(word: str) -> tuple[str, ...]:
    """Split a lower-cased token into its words: "shouldn't've" gives should, not, have."""
    clitics: list[str] = []
    while word not in _IRREGULAR:
        ending = next((end for end in (*_CLITICS, "'s") if word.endswith(end)), None)
        if ending is None:
            break
        word = word.removesuffix(ending)
        if ending in _CLITICS:
            clitics.append(_CLITICS[ending])
        elif word in _PRO_FORMS:  # after a noun, 's is more often the possessive, which is no word
            clitics.append("is")
    return *_IRREGULAR.get(word, (word,) if word else ()), *reversed(clitics)
