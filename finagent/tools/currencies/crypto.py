"""The price of a coin."""

from typing import Annotated

from pydantic import Field

from finagent.language.parameters import Fill
from finagent.market.service import Market
from finagent.tools import charting
from finagent.tools.prices.quote import PRICE_WORDS, quote_card
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="currencies",
    priority=2,
    keywords=PRICE_WORDS + ", worth, value, rate",
    words="crypto, coin, token, cryptocurrency, one, 1, where, last, terms, percent",
    bare=True,
    charted=charting.coin,
    examples=[
        "What's the price of Bitcoin?",
        "ETH in euros",
        "How much is one Solana worth in rupees?",
        "btc",
        "Is Dogecoin up today?",
        "What is XRP trading at?",
        "Ethereum value in pounds right now",
        "How is my crypto coin Cardano doing?",
        "Has Bitcoin crashed overnight?",
        "quote for Litecoin in USD",
    ],
)
def get_crypto_price(
    market: Market,
    symbol: Annotated[str, Field(description="Coin name or symbol"), Fill("coin", never="in, to, into")],
    currency: Annotated[str, Field(description="ISO code, default USD"), Fill("currency")] = "USD",
) -> Result:
    """Latest price of a cryptocurrency."""
    quote = market.coin(symbol, currency)
    return Result(quote, [quote_card(quote)], [quote])
