from dragoman_plugins.readers.banking77 import SOURCE, Banking77


def test_the_download_is_the_corpus(shared_data, upstream):
    (upstream(SOURCE) / "banking_data").symlink_to(shared_data.resolve() / "banking77")
    parts = Banking77().parts(shared_data)
    sizes = {part: (len(items), len({u.label for u in items})) for part, items in parts.items()}
    assert sizes == {"train": (10_003, 77), "test": (3_080, 77)}
    assert len({u.id for items in parts.values() for u in items}) == 13_083
    assert Banking77().parts(None) == parts
