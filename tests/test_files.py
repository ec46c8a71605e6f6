import os
import re
import stat
from pathlib import Path

import pytest

import finagent
from finagent.files import decode, write_whole
from tests.support.disk import full_disk

WESTERN = [
    "Symbol,Price\nVOD,£1.20\n",
    "Symbol;Kurs\nSAP;120,5 €\n",
    "¥2500 Toyota",
    "Libellé;Coût\nHermès;2\xa0000,5\n",
    "2024-01-15,buy,KO,1500\n" * 500 + "Société Générale,£5\n",
]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_signs_and_accents_survive_every_way_of_saving(encoding):
    guess = "cp1252" if encoding == "cp1252" else ""
    assert [decode(text.encode(encoding)) for text in WESTERN] == [(text, guess) for text in WESTERN]


@pytest.mark.parametrize("text", ["", "ÀÉÎÕÜ ÇÑ", "a +AGE- ~{ x ~}", "charset=latin-1 café", "\x1b[32m£\x1b[0m", "₹📊"])
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == (text, "")


@pytest.mark.parametrize(
    ("text", "encoding", "declared", "guess"),
    [
        ("銘柄,数量\nトヨタ自動車,100\n", "cp932", None, "cp932"),
        ("Тикер;Название\nGAZP;Газпром\n", "cp1251", None, "cp1251"),
        ("Żabka ilość", "cp1250", "windows-1250", ""),
        ("€5", "cp1252", "ISO-8859-1", ""),
        ("café", "cp1252", "nonsense", "cp1252"),
    ],
)
def test_a_code_page_is_declared_or_else_named_as_a_guess(text, encoding, declared, guess):
    assert decode(text.encode(encoding), declared) == (text, guess)


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    Path("kept.csv").write_bytes(b"old")
    for name in ("kept.csv", "new.csv"):
        with full_disk(room=10), pytest.raises(OSError, match="too large"):
            write_whole(Path(name), b"x" * 100)
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"kept.csv": b"old"}


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_write_keeps_links_and_permissions():
    Path("real.csv").touch()
    Path("real.csv").chmod(0o640)
    Path("link.csv").symlink_to("real.csv")
    write_whole(Path("link.csv"), b"new")
    write_whole(Path("state/secret.json"), b"{}", private=True)
    assert Path("real.csv").read_bytes() == b"new"
    assert [stat.S_IMODE(Path(name).stat().st_mode) for name in ("real.csv", "state/secret.json")] == [0o640, 0o600]


def test_no_other_module_overwrites_a_file_by_itself():
    package = Path(finagent.__file__).parent
    overwriting = re.compile(r"""\.write_(text|bytes)\(|open\(([^()]*, )?["'][wx]b?["'][,)]""")
    found = [path for path in package.rglob("*.py") if overwriting.search(path.read_text(encoding="utf-8"))]
    assert found == [package / "files.py"]
