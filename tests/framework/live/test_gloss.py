from dragoman.live.gloss import learn_gloss


def test_words_are_paired_whatever_their_order():
    sources = ["das haus", "das buch", "ein buch", "ein haus in rom", "buch in"]
    targets = ["house the", "the book", "book a", "a house in rom", "in book"]
    gloss = learn_gloss([s.split() for s in sources], [t.split() for t in targets])
    assert gloss == {"das": "the", "haus": "house", "buch": "book", "ein": "a"}
