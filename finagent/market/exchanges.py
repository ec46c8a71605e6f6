"""The exchanges that finagent knows, and how Google, Yahoo and people spell each."""

from typing import NamedTuple


class Exchange(NamedTuple):
    code: str
    """Google's code."""
    suffix: str
    """What Yahoo puts after the dot. Empty in the US."""
    country: str
    currency: str
    calendar: str | None
    """The exchange-calendars name, if there is one."""
    name: str
    aliases: str = ""
    """Other codes in common use, Yahoo's among them."""


EXCHANGES = {
    exchange.code: exchange
    for exchange in (
        Exchange("NYSE", "", "US", "USD", "XNYS", "New York Stock Exchange", "NYQ XNYS"),
        Exchange("NASDAQ", "", "US", "USD", "XNYS", "Nasdaq", "NMS NGM NCM XNAS NASDAQGS NASDAQGM NASDAQCM"),
        Exchange("NYSEARCA", "", "US", "USD", "XNYS", "NYSE Arca", "PCX ARCA"),
        Exchange("NYSEAMERICAN", "", "US", "USD", "XNYS", "NYSE American", "ASE AMEX"),
        Exchange("BATS", "", "US", "USD", "XNYS", "Cboe BZX", "BTS"),
        Exchange("OTCMKTS", "", "US", "USD", "XNYS", "OTC Markets", "OTC PNK OQB OQX OID"),
        Exchange("MUTF", "", "US", "USD", "XNYS", "US mutual funds", "NAS"),
        Exchange("TSE", "TO", "CA", "CAD", "XTSE", "Toronto Stock Exchange", "TSX TOR"),
        Exchange("CVE", "V", "CA", "CAD", "XTSE", "TSX Venture Exchange", "TSXV"),
        Exchange("CNSX", "CN", "CA", "CAD", "XTSE", "Canadian Securities Exchange"),
        Exchange("BMV", "MX", "MX", "MXN", "XMEX", "Mexican Stock Exchange"),
        Exchange("BVMF", "SA", "BR", "BRL", "BVMF", "B3", "BOVESPA"),
        Exchange("BCBA", "BA", "AR", "ARS", "XBUE", "Buenos Aires Stock Exchange"),
        Exchange("LON", "L", "GB", "GBX", "XLON", "London Stock Exchange", "LSE XLON"),
        Exchange("ETR", "DE", "DE", "EUR", "XETR", "Xetra", "XETRA XETR GER"),
        Exchange("FRA", "F", "DE", "EUR", "XFRA", "Frankfurt Stock Exchange", "FWB"),
        Exchange("EPA", "PA", "FR", "EUR", "XPAR", "Euronext Paris", "XPAR"),
        Exchange("AMS", "AS", "NL", "EUR", "XAMS", "Euronext Amsterdam", "XAMS"),
        Exchange("EBR", "BR", "BE", "EUR", "XBRU", "Euronext Brussels"),
        Exchange("ELI", "LS", "PT", "EUR", "XLIS", "Euronext Lisbon"),
        Exchange("ISE", "IR", "IE", "EUR", "XDUB", "Euronext Dublin"),
        Exchange("BIT", "MI", "IT", "EUR", "XMIL", "Borsa Italiana"),
        Exchange("BME", "MC", "ES", "EUR", "XMAD", "Madrid Stock Exchange"),
        Exchange("SWX", "SW", "CH", "CHF", "XSWX", "SIX Swiss Exchange", "SIX VTX"),
        Exchange("VIE", "VI", "AT", "EUR", "XWBO", "Vienna Stock Exchange"),
        Exchange("STO", "ST", "SE", "SEK", "XSTO", "Nasdaq Stockholm"),
        Exchange("CPH", "CO", "DK", "DKK", "XCSE", "Nasdaq Copenhagen"),
        Exchange("HEL", "HE", "FI", "EUR", "XHEL", "Nasdaq Helsinki"),
        Exchange("OSL", "OL", "NO", "NOK", "XOSL", "Oslo Børs"),
        Exchange("WSE", "WA", "PL", "PLN", "XWAR", "Warsaw Stock Exchange", "GPW"),
        Exchange("IST", "IS", "TR", "TRY", "XIST", "Borsa Istanbul", "BIST"),
        Exchange("TLV", "TA", "IL", "ILA", "XTAE", "Tel Aviv Stock Exchange", "TASE"),
        Exchange("TADAWUL", "SR", "SA", "SAR", "XSAU", "Saudi Exchange"),
        Exchange("JSE", "JO", "ZA", "ZAC", "XJSE", "Johannesburg Stock Exchange"),
        # exchange-calendars has only BSE's calendar; NSE keeps the same hours and holidays.
        Exchange("NSE", "NS", "IN", "INR", "XBOM", "National Stock Exchange of India", "NSI"),
        Exchange("BOM", "BO", "IN", "INR", "XBOM", "Bombay Stock Exchange", "BSE"),
        Exchange("TYO", "T", "JP", "JPY", "XTKS", "Tokyo Stock Exchange", "JPX"),
        Exchange("HKG", "HK", "HK", "HKD", "XHKG", "Hong Kong Stock Exchange", "HKEX SEHK HKSE"),
        Exchange("SHA", "SS", "CN", "CNY", "XSHG", "Shanghai Stock Exchange"),
        Exchange("SHE", "SZ", "CN", "CNY", "XSHG", "Shenzhen Stock Exchange", "SZSE"),
        Exchange("KRX", "KS", "KR", "KRW", "XKRX", "Korea Exchange"),
        Exchange("KOSDAQ", "KQ", "KR", "KRW", "XKRX", "KOSDAQ"),
        Exchange("TPE", "TW", "TW", "TWD", "XTAI", "Taiwan Stock Exchange", "TWSE"),
        Exchange("SGX", "SI", "SG", "SGD", "XSES", "Singapore Exchange"),
        Exchange("IDX", "JK", "ID", "IDR", "XIDX", "Indonesia Stock Exchange"),
        Exchange("KLSE", "KL", "MY", "MYR", "XKLS", "Bursa Malaysia"),
        Exchange("BKK", "BK", "TH", "THB", "XBKK", "Stock Exchange of Thailand"),
        Exchange("ASX", "AX", "AU", "AUD", "XASX", "Australian Securities Exchange"),
        Exchange("NZE", "NZ", "NZ", "NZD", "XNZE", "New Zealand Exchange", "NZX"),
    )
}
FUTURES_EXCHANGES = frozenset({"CBOT", "CME", "CME_EMINIS", "COMEX", "NYMEX"})

BY_SUFFIX = {exchange.suffix: exchange for exchange in EXCHANGES.values() if exchange.suffix}
BY_CODE = {code: exchange for exchange in EXCHANGES.values() for code in (exchange.code, *exchange.aliases.split())}
# A country's main exchange is its first above.
BY_COUNTRY = {exchange.country: exchange for exchange in reversed(EXCHANGES.values())}
_BY_NAME = {exchange.name.upper(): exchange for exchange in EXCHANGES.values()}


def find_exchange(text: str) -> Exchange | None:
    """The exchange with this code or name, in any case."""
    text = " ".join(text.upper().split()).removeprefix("THE ")
    return BY_CODE.get(text) or _BY_NAME.get(text)
