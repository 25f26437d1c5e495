from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgerec.domain.errors import UserError
from edgerec.domain.events import ArticleUpdate, Click, Engage, Shown, View
from edgerec.domain.settings import Limits
from edgerec.formats.capture import Capture, ReadOptions, lines
from edgerec.formats.capture.tables import CsvReader

T = 1_707_904_800_000  # 2024-02-14 10:00 UTC
CLEAN = f"time,article,reader\n{T},11,ann\n{T + 1000},12,\n"
VIEWS = [
    View(publisher="p", time=T, article="11", reader="ann"),
    View(publisher="p", time=T + 1000, article="12"),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        capture = Capture([path], ReadOptions(**{"publisher": "p", **options}))
        return list(capture), capture

    return read


def bad_lines(capture):
    return sorted((line, kind) for kind, found in capture.problems.examples.items() for _, line, _ in found)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", "\n,,\n", ",\n")),
        "\ufeff" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Views, by time\n\n" + CLEAN,
        CLEAN.replace("time,article,reader", ' Time ,"ARTICLE",Reader'),
        CLEAN.replace("ann\n", "ann\n\ufefftime,article,reader\n"),
        CLEAN.replace(",11,", ",11.0,"),
        CLEAN.replace(",12,", ",12,NULL"),
        CLEAN.replace(str(T), "1.707904800000E+12"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    events, capture = read(text)
    assert (events, capture.problems.total) == (VIEWS, 0)


@pytest.mark.parametrize(
    "time",
    [
        "1707904800",
        "2024-02-14T11:00:00+01:00",
        "2024/02/14 10:00",
        "14.02.2024 10:00",
        "2/14/2024 10:00 AM",
        "20240214100000",
        "Wed, 14 Feb 2024 10:00:00 GMT",
        "Feb 14 2024 12:00 GMT+2",
    ],
)
def test_date_spellings(read, time):
    assert read(f"time;article\n{time};1\n")[0][0].time == T


@pytest.mark.parametrize(
    ("time", "cause"),
    [
        ("01/02/2024", "'01/02/2024' is ambiguous: give --date-order"),
        ("1.5E+12", "rounded"),
        ("45336.41", "day number"),
        ("10:00", "lacks a year"),
        ("14 Feb 2024 10:00 CST", "--timezone"),
        ("soon", "not a time"),
    ],
)
def test_a_doubtful_time_is_refused(read, time, cause):
    with pytest.raises(UserError, match=f"line 2: .*{cause}"):
        read(f"time,article\n{time},1\n")


def test_date_order_and_time_zone(read):
    table = "time,article\n02/03/2024 11:00,1\n"
    berlin = ZoneInfo("Europe/Berlin")
    assert read(table, date_order="day-first", timezone=berlin)[0][0].time == T + 17 * 86_400_000
    assert read(table, date_order="month-first", timezone=berlin)[0][0].time == T - 11 * 86_400_000
    with pytest.raises(UserError, match="not a month-first date"):
        read("time,article\n14/02/2024,1\n", date_order="month-first")


def test_columns_are_mapped(read):
    text = CLEAN.replace("time,article,reader", "When,Item ID,category")
    assert read(text, columns={"time": "when", "article": "item_id", "reader": "category"})[0] == VIEWS


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (CLEAN, {"user": "reader"}, "no field 'user'; the fields are .*reader"),
        (CLEAN, {"reader": "user"}, "no column 'user'.*'time', 'article', 'reader'"),
        ("Title\nts;article\n1;2\n", {}, "--column time=HEADER; it has 'ts', 'article'"),
        ("time,article,Article\n1,2,3\n", {}, "2 columns for `article`"),
        ("time,article\n", {}, "no event"),
    ],
)
def test_a_wrong_header_names_the_fix(read, text, columns, message):
    with pytest.raises(UserError, match=message):
        read(text, columns=columns)


def test_the_default_publisher_is_noted(read):
    events, capture = read(CLEAN, publisher=None)
    assert {event.publisher for event in events} == {"default"}
    assert "--publisher" in capture.notes[0]


def test_rows_of_every_type(read):
    text = (
        "type;time;article;articles;position;premium;seconds\n"
        f"Article;{T};1;;;TRUE;\nshown;{T};;1|2;;;\nclick;{T};2;;2;;\nengage;{T};234,000;;;;1,5\n"
    )
    assert read(text)[0] == [
        ArticleUpdate(publisher="p", time=T, article="1", premium=True),
        Shown(publisher="p", time=T, articles=("1", "2")),
        Click(publisher="p", time=T, article="2", position=2),
        Engage(publisher="p", time=T, article="234000", seconds=1.5),
    ]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_needs_its_option(read, encoding):
    saved = f"time\tarticle\r\n{T}\tköln\r\n".encode(encoding)
    assert read(saved, encoding=encoding)[0] == [View(publisher="p", time=T, article="köln")]
    with pytest.raises(UserError, match="--encoding"):
        read(saved)


def test_bad_rows_are_counted_by_line(read):
    events, capture = read(CLEAN.encode() + b"1,\xff,x\n1,2\n\nsoon,1,x\n1,,x\n1,2,3,4\n")
    assert events == VIEWS
    assert bad_lines(capture) == [
        (4, "bad encoding"),
        (5, "wrong cell count"),
        (7, "bad time"),
        (8, "missing field"),
        (9, "wrong cell count"),
    ]


@pytest.mark.parametrize("chunk", [7, 2**16])
@pytest.mark.parametrize("last_title", ["plain", 'closes"', '"quoted"'])
def test_every_line_that_a_stray_quote_takes_is_counted(read, monkeypatch, chunk, last_title):
    monkeypatch.setattr(lines, "CHUNK_CHARACTERS", chunk)
    titles = ['"two\n\nlines, ""quoted"""', '"stray', "plain", last_title, '"One" line', "after"]
    rows = [f"article,{T},{number},{title}\n" for number, title in enumerate(titles)]
    events, capture = read("type,time,article,title\n" + "".join(rows))
    assert [(event.article, event.title) for event in events] == [("0", 'two\n\nlines, "quoted"'), ("5", "after")]
    assert capture.problems.counts == {"stray quote": 4}
    first = capture.problems.examples["stray quote"][0]
    assert first.line == 5 and f"lines 5 to {8 if last_title == 'plain' else 7} are skipped" in first.reason


def test_a_quote_that_never_closes_is_reported_with_its_extent(read):
    events, capture = read(CLEAN + f'{T},13,"bob\n' + f"{T},14,eve\n" * 9)
    assert (events, capture.problems.total) == (VIEWS, 10)
    assert "lines 4 to 13 are skipped" in capture.problems.examples["stray quote"][0].reason


def test_a_cell_of_several_lines_may_stand_before_the_time(read):
    (event,), _ = read(f'type,text,article,time\narticle,"one\ntwo, three",1,{T}\n')
    assert event.text == "one\ntwo, three"


IDS = st.sampled_from(["a", "7"] * 8 + ["", " b ", "NULL", "7.0", "1 000", "1E+12", "x" * 9, "a.b", '"a\nb"', "-1"])
TIMES = st.sampled_from(
    [str(T)] * 8 + ["", "0" * 13, "17", "45000", "2024-02-14", "1960-01-01", "6000-01-01", "1 Jan 9999"]
)


@given(st.lists(st.tuples(TIMES, IDS, IDS, IDS, st.sampled_from(["", "", "", "-1", "4"])), max_size=3))
def test_checking_by_column_agrees_with_checking_by_row(read, rows):
    text = f"time,publisher,article,reader,team\n{T},p,a,r,\n" + "\n".join(map(",".join, rows)) + "\n"
    quick, by_column = read(text, limits=Limits(id_length=8))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CsvReader, "_views_by_column", lambda *_: None)
        slow, by_row = read(text, limits=Limits(id_length=8))
    assert (quick, by_column.problems.examples) == (slow, by_row.problems.examples)
