"""Prices and currencies."""

from decimal import Context, Decimal, localcontext

from cfcore import InputError, component
from cfcore_text.generators.entities import cldr
from cfcore_text.generators.entities.base import ListedEntity, LocalisedEntity
from cfcore_text.generators.entities.catalogue import Source
from cfcore_text.generators.entities.full_locale import expanded
from cfcore_text.generators.entities.picking import Chance


@component
class RandomPriceTag(LocalisedEntity):
    """Prices in the currency of the locale's country, of three to six digits: $1.00 to $9,999.99, or ¥100 up."""

    # A number format doesn't show whether it is a placeholder. Months do, and CLDR asks for both at the same stage.
    catalogue = cldr.CldrCatalogue("price formats", cldr.months)
    choices = 2

    def source(self, tag: str) -> Source:
        source = super().source(tag)
        if not cldr.currency(expanded(tag).territory):
            raise InputError(f"{tag!r} names no country with a currency. Locales that work name one, as es_MX does.")
        return source

    def compose(self, code: str, chance: Chance, group: dict[str, str]) -> list[str]:
        from babel import Locale
        from babel.numbers import format_currency, get_currency_precision

        locale, currency = Locale.parse(code), cldr.currency(expanded(group["language"]).territory)
        assert currency is not None
        decimals = get_currency_precision(currency)
        lowest = 10 ** (2 + (4 * chance[:, 0]).astype(int))
        coins = lowest + (9 * lowest * chance[:, 1]).astype(int)
        with localcontext(Context(prec=28)):  # Babel rounds to the caller's precision.
            return [format_currency(Decimal(n).scaleb(-decimals), currency, locale=locale) for n in coins.tolist()]


@component
class RandomCurrencySymbol(ListedEntity):
    """Signs of currencies in use, such as $, € and ₹."""

    table = tuple("$£¥€֏؋৳฿៛₡₦₨₩₪₫₭₮₱₲₴₵₸₹₺₼₽₾﷼")


@component
class RandomCryptoCurrency(ListedEntity):
    """Names of cryptocurrencies, such as Bitcoin."""

    table = (
        *("Algorand", "Avalanche", "Bitcoin", "Bitcoin Cash", "Cardano", "Chainlink", "Cosmos", "Dai", "Dash"),
        *("Decred", "Dogecoin", "Ethereum", "Ethereum Classic", "Filecoin", "Hedera", "IOTA", "Litecoin", "Monero"),
        *("Namecoin", "Peercoin", "Polkadot", "Shiba Inu", "Solana", "Stellar", "Tether", "Tezos", "Toncoin"),
        *("TRON", "Uniswap", "USD Coin", "VeChain", "XRP", "Zcash"),
    )
