import pytest

from dragoman.errors import DragomanError
from dragoman.files.tables import read_table


@pytest.fixture
def read(tmp_path):
    def read(text, required=("id", "text")):
        path = tmp_path / "table"
        path.write_text(text, encoding="utf-8")
        return read_table(path, required, ["label"])

    return read


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n1,"Yes, two"\n',
        "id;text\n1;Yes, two\n",
        "id\ttext\n1\tYes, two\n",
        "id|text\n1|Yes, two\n",
        '"Text" , "ID"\n"Yes, two", 1\n',
        'sep=,\nThe "text\n,\nid,text\n\n1,"Yes, two"\n,\n',
        ',id,notes,text,\n0,1,seen,"Yes, two",\n',
        'id,text\n1,"Yes, two"\nid,text\n',
    ],
)
def test_layouts_give_the_same_rows(read, text):
    assert [row for _, row in read(text)] == [{"id": "1", "text": "Yes, two"}]


def test_cells_may_run_over_lines(read):
    assert read('id,text,label\n1,"Well,\n\none, two, three",a\n2,No,\n') == [
        (2, {"id": "1", "text": "Well,\n\none, two, three", "label": "a"}),
        (5, {"id": "2", "text": "No", "label": ""}),
    ]


def test_one_column_keeps_its_commas(read):
    rows = read('text\nYes, two\n"No, one"\ntext\n', ["text"])
    assert [row["text"] for _, row in rows] == ["Yes, two", "No, one", "text"]


@pytest.mark.parametrize(
    "texts", [['"Stop," he said', '"Why?"'], ['"Never closed', "No"], ['"Open', "No", 'It is 5"']]
)
def test_tsv_may_have_bare_quotation_marks(read, texts):
    rows = read("id\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert [row["text"] for _, row in rows] == texts


def test_tsv_may_be_quoted(read):
    assert read('id\ttext\n1\t"Say ""no""\nnow"\n')[0][1]["text"] == 'Say "no"\nnow'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,text\n1,"Open\n2,No\n', "line 2: .*never closed"),
        ('id,text\n1,"Open\n2,"No, one"\n', "line 2: .*misplaced"),
        ('id,text\n1,"Open\n2,No\n3,It is 5"\n', "line 2: .*down to line 4"),
        ('text,id\n"Open,1\nIt is 5",2\n', "line 2: .*down to line 3"),
        ("id,text\n1,Yes, two\n", "line 2: .*2 columns, but this row has 3"),
        ("id,text,label\n1,Yes, two,\n", "line 2: .*this row has 4"),
        ("id,label,text\n1,Yes\n", "line 2: .*this row has 2"),
        ('id\ttext\n1\t"One\ntwo"\n2\n', "line 4: .*this row has 1"),
        ("id,words\n1,Yes\n", "line 1: no column is named 'text' in 'id,words'"),
        ("id,text,Text\n1,a,b\n", "two columns"),
    ],
)
def test_text_is_never_swallowed_or_shifted(read, text, message):
    with pytest.raises(DragomanError, match=message):
        read(text)
