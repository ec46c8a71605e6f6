"""Headlines, from the news stream or from a search."""

import re
from collections.abc import Iterable
from datetime import UTC

from finagent.market.providers.yahoo.fields import Json, dig, items, moment, rows, text
from finagent.market.records import Article, Listing

COMPANY_FORM = re.compile(
    r"^The |[ ,]+(Inc|Corp|Corporation|Company|Co|Ltd|Limited|Plc|AG|SE|SA|NV|Group|Holdings?)\b.*", re.I
)


def parse_articles(stories: Iterable[Json], listing: Listing) -> tuple[Article, ...]:
    """Newest first, without repeats. Yahoo pads the list, so a story must be tagged with the listing or name it."""
    articles: dict[str, Article] = {}
    for story in stories:
        content = story.get("content")
        title = text(dig(content, "title") or story.get("title"))
        link = text(dig(content, "canonicalUrl", "url") or dig(content, "clickThroughUrl", "url") or story.get("link"))
        tagged = [row.get("symbol") for row in rows(dig(content, "finance", "stockTickers"))]
        tagged += items(story.get("relatedTickers"))
        if not (title and link and link.startswith(("https://", "http://"))):
            continue
        if listing.yahoo not in tagged and not _names(title, listing):
            continue
        stamp = moment(story.get("providerPublishTime"), UTC)
        published = stamp.date().isoformat() if stamp else (text(dig(content, "pubDate")) or "")[:10] or None
        publisher = text(dig(content, "provider", "displayName") or story.get("publisher"))
        articles.setdefault(title, Article(title=title, link=link, publisher=publisher, published=published))
    return tuple(sorted(articles.values(), key=lambda article: article.published or "", reverse=True))


def _names(title: str, listing: Listing) -> bool:
    """A story is often tagged with another listing of the same company, such as its ADR."""
    names = [COMPANY_FORM.sub("", listing.name), listing.yahoo.partition(".")[0]]
    return any(len(name) > 2 and re.search(rf"\b{re.escape(name)}\b", title) for name in names)
