import io
import os
import unicodedata
from itertools import pairwise

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from finagent.knowledge import reading
from finagent.knowledge.chunking import chunks

NOTE = "Nestlé costs £85 or €97 – “fair”.\nSecond line."
SCAN = None


def pdf(*pages, password=None):
    def names(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer = PdfWriter()
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        page[NameObject("/Resources")] = names(Font=names(F=font))
        picture = b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI BT /F 9 Tf (7) Tj ET"
        stream.set_data(picture if text is SCAN else f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(
    "raw",
    [
        *(NOTE.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        NOTE.replace("\n", "\r\n").encode(),
        NOTE.replace("\n", "\r").encode(),
        NOTE.replace(" ", "\xa0").encode(),
        NOTE.replace("costs", "\x1b[32mco\0\u202ests").encode(),
        unicodedata.normalize("NFD", NOTE).encode(),
    ],
)
def test_ways_of_saving_a_text_read_alike(docs, write, found, raw):
    docs("add", write("note.txt", raw))
    assert [passage["text"] for passage in found("nestle")] == [NOTE]


@pytest.mark.parametrize(
    ("text", "encoding", "query"),
    [
        ("Дивиденды Газпрома отменены, поэтому я продал все акции в конце прошлого года.", "cp1251", "дивиденды"),
        ("今年的股息比去年增加了百分之十。", "utf-8", "股息"),
        ("Sales were 1,250 units, up 3½ points.", "utf-8", "1250"),
    ],
)
def test_other_scripts_and_figures_are_found(docs, write, found, text, encoding, query):
    warned = docs("add", write("note.txt", text.encode(encoding)))[2]
    assert found(query)[0]["text"] == text
    assert ("save it as UTF-8" in warned) == (encoding != "utf-8")


def test_markdown_passages_carry_their_headings(docs, write, found):
    text = (
        "---\ntitle: plans\n---\n# Plan\n##\xa0Bonds\nHold gilts.\n```\n# no heading\n```\nAlso linkers.\n\n"
        "Shares\n------\nHold trackers. ![](data:image/png;base64,QUJD)\n## Sell Tesla\n## Cash\n"
    )
    docs("add", write("a.md", text + "Keep some. " * 300))
    places = {query: found(query)[0]["heading"] for query in ("linkers", "trackers", "Tesla", "title")}
    assert places == {
        "linkers": "Plan > Bonds",
        "trackers": "Plan > Shares",
        "Tesla": "Plan > Sell Tesla",
        "title": None,
    }
    assert found("QUJD") == []


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<script>x=1</script><!-- no --><p hidden>no</p><i style='DISPLAY: none'>no</i>ye<b>s</b>", "yes"),
        ("<p>100<sup>1</sup> was <del>90</del> &amp; more<p>two<br>three", "100^1 was ~~90~~ & more\n\ntwo\nthree"),
        ("<table><tr><th><th>2024<th>2023<tr><td>Debt<td><td>7</table>", "| | 2024 | 2023 |\n| Debt | | 7 |"),
        (
            "<table><tr><td></td><td colspan=3>2024</td><td></td><td colspan=3>2023</td></tr>"
            "<tr><td><p>Loss</p></td><td>$</td><td>(12</td><td>)</td><td></td><td>$</td><td>9</td><td></td></tr></table>",
            "| | 2024 | 2023 |\n| Loss | $(12) | $9 |",
        ),
        (
            "<table><tr><td rowspan=2>Asia</td><td>2024</td><td>5</td></tr><tr><td>2023</td><td>4</td></tr></table>",
            "| Asia | 2024 | 5 |\n| Asia | 2023 | 4 |",
        ),
        (
            "<table><tr><td></td><td colspan=4>Quarter</td></tr><tr><td></td><td colspan=2>GAAP</td>"
            "<td colspan=2>Adjusted</td></tr><tr><td>Profit</td><td></td><td>3</td><td>$</td><td>4</td></tr></table>",
            "| | Quarter | Quarter |\n| | GAAP | Adjusted |\n| Profit | 3 | $4 |",
        ),
        ("<div>" * 3000 + "deep", "deep"),
        ("<meta charset=iso-8859-2><p>Łódź", "Łódź"),
    ],
    ids=["hidden", "inline", "empty cell", "filing", "rowspan", "shared heading", "deep", "declared"],
)
def test_html_reads_as_a_browser_shows_it(docs, write, found, body, text):
    docs("add", write("page.html", body.encode("iso-8859-2")))
    assert found("page")[0]["text"] == text


def test_pdf_passages_carry_their_page_and_scanned_pages_are_named(docs, write, search):
    status, _, warned = docs("add", write("report.pdf", pdf("Sales rose.", SCAN, "Debt fell to 41.", password="")))
    assert status == 0
    assert "left out page 2, scanned" in warned
    assert search("debt").text.startswith("report.pdf, page 3\n")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(SCAN, SCAN), "scanned file. Run OCR"),
        ("locked.pdf", pdf("Secret", password="x"), "needs a password"),
        ("cut.pdf", pdf("Sales")[:200], "damaged"),
        ("long.pdf", pdf("a", "b", "c", "d"), "4 pages, over the limit of 3"),
        ("picture.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
        ("empty.md", b" \n", "no text"),
        ("rich.txt", b"{\\rtf1 hello}", "RTF"),
        ("large.txt", b"a" * 5_000_001, "over the limit of 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_named_and_skipped(docs, write, listed, search, monkeypatch, name, content, cause):
    monkeypatch.setattr(reading, "MAX_PAGES", 3)
    bad = write(f"notes/{name}", content)
    status, _, warned = docs("add", bad)
    assert (status, listed()) == (2, {})
    assert f"{name} is skipped" in warned
    assert cause in warned
    write("notes/good.md", "Hold gilts.")
    assert docs("add", "notes")[:2] == (0, "Files: 1 indexed, 1 skipped. Passages embedded: 0.\n")
    assert listed() == {name: "skipped", "good.md": "indexed"}
    assert f"unreadable: {name}" in search("anything").text


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(docs):
    os.mkfifo("pipe.txt")
    assert "not an ordinary file" in docs("add", "pipe.txt")[2]


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n", ". "])
def test_chunks_overlap_and_lose_nothing(gap):
    words = [f"w{number}x" for number in range(2000)]
    text = gap.join(" ".join(words[start : start + 50]) for start in range(0, 2000, 50))
    parts = [part.replace(".", "").split() for part in chunks(text)]
    assert list(dict.fromkeys(word for part in parts for word in part)) == words
    assert all(later[0] in earlier for earlier, later in pairwise(parts))
    assert max(map(len, chunks(text))) <= 1200


def test_every_chunk_of_a_table_has_its_header_and_whole_rows():
    rows = [f"| Item {number} | {number * 1111:,} | {number * 999:,} |" for number in range(200)]
    parts = [part.splitlines() for part in chunks("\n".join(["| | 2024 | 2023 |", *rows]))]
    assert len(parts) > 5
    assert {part[0] for part in parts} == {"| | 2024 | 2023 |"}
    assert {line for part in parts for line in part[1:]} == set(rows)
