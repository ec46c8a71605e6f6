"""Headlines, from the news stream or from a search."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC

from finagent.market.providers.yahoo.fields import Json, dig, items, moment, rows, text
from finagent.market.records import Article, Listing
from finagent.market.symbols.text import key

STEM = 6
SMALL_WORDS = ("a", "an", "and", "about", "for", "in", "news", "of", "on", "or", "the", "to")
COMPANY_FORM = re.compile(
    r"^The |[ ,]+(Inc|Corp|Corporation|Company|Co|Ltd|Limited|Plc|AG|SE|SA|NV|Group|Holdings?)\b.*", re.I
)


def parse_articles(stories: Iterable[Json], listing: Listing) -> tuple[Article, ...]:
    """Yahoo pads any list with general headlines, so a story must be tagged with the listing or name it."""
    return _articles(stories, lambda title, tagged: listing.yahoo in tagged or _names(title, listing))


def parse_headlines(stories: Iterable[Json], topic: str) -> tuple[Article, ...]:
    """The stories whose title has at least half of the topic's words, each in any of its endings."""
    stems = [word.removesuffix("s")[:STEM] for word in key(topic).split() if word not in SMALL_WORDS]

    def is_about(title: str, tagged: list[object]) -> bool:
        own = {word.removesuffix("s")[:STEM] for word in key(title).split()}
        return 2 * sum(stem in own for stem in stems) >= len(stems)

    return _articles(stories, is_about)


def _articles(stories: Iterable[Json], is_wanted: Callable[[str, list[object]], bool]) -> tuple[Article, ...]:
    """Newest first, without repeats."""
    articles: dict[str, Article] = {}
    for story in stories:
        content = story.get("content")
        title = text(dig(content, "title") or story.get("title"))
        link = text(dig(content, "canonicalUrl", "url") or dig(content, "clickThroughUrl", "url") or story.get("link"))
        tagged = [row.get("symbol") for row in rows(dig(content, "finance", "stockTickers"))]
        tagged += items(story.get("relatedTickers"))
        if not (title and link and link.startswith(("https://", "http://"))):
            continue
        if not is_wanted(title, tagged):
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
