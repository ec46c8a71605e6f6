"""A stand-in for the SEC behind `sources.gateway`, with made-up companies or with recorded replies."""

import gzip
import json

from finagent.settings import Settings
from tests.support.server import Server

CONTACT = "Ann Lee ann@example.org"
UNDECLARED = "<html><head><title>SEC.gov | Your Request Originates from an Undeclared Automated Tool</title></html>"
TOO_FAST = "<html><head><title>SEC.gov | Request Rate Threshold Exceeded</title></html>"
TICKERS = "www.sec.gov/files/company_tickers.json"


class Sec:
    """`routes` maps `host/path` to a reply, as `Server` takes one, or to a recorded file. The rest is a 404."""

    def __init__(self):
        self.routes = {TICKERS: {}}
        self.refusal = None
        """A reply to give to every request."""
        self.server = Server(self._answer)
        self._recorded = None

    @property
    def paths(self):
        return [request.path.lstrip("/") for request in self.server.requests]

    def values(self, **more):
        return {"sources": {"gateway": self.server.url}, "filings": {"contact": CONTACT}, **more}

    def settings(self, **more):
        return Settings(**self.values(**more))

    def replay(self, recordings):
        self._recorded = folder = recordings / "sec"
        self.routes |= {path: folder / file for path, file in json.loads((folder / "routes.json").read_text()).items()}
        return self

    def recorded(self, name):
        """The bytes of a recorded file."""
        return _content(self._recorded / name)

    def company(self, ticker, cik, name, *, year_end="1231", facts=None):
        """Add a made-up company. `facts` is the `facts` table of its company facts."""
        if isinstance(tickers := self.routes[TICKERS], dict):
            tickers[str(len(tickers))] = {"cik_str": cik, "ticker": ticker, "title": name}
        columns = ("accessionNumber", "form", "filingDate", "reportDate", "items", "primaryDocument")
        self.routes[f"data.sec.gov/submissions/CIK{cik:010}.json"] = {
            "cik": f"{cik:010}",
            "name": name,
            "tickers": [ticker],
            "fiscalYearEnd": year_end,
            "filings": {"recent": {column: [] for column in columns}, "files": []},
        }
        if facts is not None:
            path = f"data.sec.gov/api/xbrl/companyfacts/CIK{cik:010}.json"
            self.routes[path] = {"cik": cik, "entityName": name, "facts": facts}

    def file(self, cik, form, filed, body=None, *, period="", items="", exhibits=(), accession=None, name="main.htm"):
        """Add a filing to a made-up company's list, and return its folder. `exhibits` maps a type to its body."""
        recent = self.routes[f"data.sec.gov/submissions/CIK{cik:010}.json"]["filings"]["recent"]
        accession = accession or f"0009999999-{filed[2:4]}-{len(recent['form']):06}"
        for column, value in zip(recent.values(), (accession, form, filed, period, items, name), strict=True):
            column.append(value)
        folder = f"www.sec.gov/Archives/edgar/data/{cik}/{accession.replace('-', '')}"
        if body is not None:
            self.routes[f"{folder}/{name.rpartition('/')[2]}"] = body
        rows = ""
        for number, (kind, text) in enumerate(dict(exhibits).items()):
            self.routes[f"{folder}/file{number}.htm"] = text
            link = f'<a href="{folder.removeprefix("www.sec.gov")}/file{number}.htm">file{number}.htm</a>'
            rows += f"<tr><td>{number + 2}</td><td>Exhibit</td><td>{link}</td><td>{kind}</td><td>100</td></tr>"
        if rows:
            self.routes[f"{folder}/{accession}-index.htm"] = f'<table class="tableFile">{rows}</table>'
        return folder

    def _answer(self, request):
        if "@" not in request.headers.get("User-Agent", ""):
            return 403, UNDECLARED
        reply = self.refusal or self.routes.get(request.path.lstrip("/"), (404, "<Error>NoSuchKey</Error>"))
        return _content(reply) if hasattr(reply, "read_bytes") else reply


def _content(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
