"""The OECD and the Bank for International Settlements, which both send SDMX as CSV."""

from finagent.economy import periods
from finagent.economy.countries import EURO_AREA
from finagent.economy.records import PUBLISHERS, Observation
from finagent.economy.sources.base import Source, csv_rows
from finagent.economy.table import Query
from finagent.errors import NoData
from finagent.fetching.fetcher import Reply
from finagent.fetching.limits import DAY, HOUR, Limits
from finagent.fetching.web import Service, Web
from finagent.market.spans import today

# Its members, the euro area, and the other countries that it follows. One request brings them all, since the OECD
# allows only 60 an hour.
OECD_AREAS = (
    "ARG+AUS+AUT+BEL+BGR+BRA+CAN+CHE+CHL+CHN+COL+CRI+CZE+DEU+DNK+EA+ESP+EST+FIN+FRA+GBR+GRC+HRV+HUN+IDN+IND+IRL+ISL+"
    "ISR+ITA+JPN+KOR+LTU+LUX+LVA+MEX+NLD+NOR+NZL+POL+PRT+ROU+SAU+SVK+SVN+SWE+TUR+USA+ZAF"
)
RECENT_YEARS = 10


def read_oecd(web: Web, query: Query) -> Reply:
    area = "EA" if query.country == EURO_AREA else query.country.long_code
    if area not in OECD_AREAS.split("+"):
        raise NoData("The OECD does not follow this country.")
    since = today().year - RECENT_YEARS
    if min(query.years) >= since:
        key, params = query.id.format(area=OECD_AREAS), {"startPeriod": f"{since}-01", "format": "csvfile"}
    else:
        key, params = query.id.format(area=area), {"format": "csvfile"}
    return web.get(f"https://sdmx.oecd.org/public/rest/data/{key}", DAY, lambda body: parse(body, area), params=params)


def read_bis(web: Web, query: Query) -> Reply:
    area, since = query.country.code, min(*query.years, today().year - RECENT_YEARS)
    return web.get(
        f"https://stats.bis.org/api/v2/data/dataflow/BIS/{query.id.format(area=area)}",
        6 * HOUR,
        lambda body: parse(body, area),
        # Without `detail`, every row repeats a long note.
        params={"startPeriod": f"{since}-01-01", "format": "csv", "detail": "dataonly"},
    )


def parse(body: bytes, area: str) -> list[Observation]:
    return [
        periods.in_period(row["TIME_PERIOD"], value)
        for row in csv_rows(body, "REF_AREA", "TIME_PERIOD", "OBS_VALUE")
        if row["REF_AREA"].partition(":")[0] == area and (value := periods.number(row["OBS_VALUE"])) is not None
    ]


OECD = Source(Service("oecd", PUBLISHERS["oecd"], Limits(per_hour=60), headers={"Accept-Language": "en"}), read_oecd)
BIS = Source(Service("bis", PUBLISHERS["bis"]), read_bis)
