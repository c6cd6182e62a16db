"""Prices and currencies."""

from decimal import Context, Decimal, localcontext

from cfcore import InputError, component
from cfcore_text.generators.entities import cldr
from cfcore_text.generators.entities.base import ListedEntity, LocalisedEntity, Uniforms
from cfcore_text.generators.entities.catalogue import Source, expand_locale


@component
class RandomPriceTag(LocalisedEntity):
    """Random prices in the currency and number format of the locale's country.

    A price has three to six digits, each count equally likely: $1.00 to $9,999.99, or ¥100 to ¥999,999. Babel formats
    it from Unicode's CLDR data. The interface follows text_sensitivity.
    """

    # A number format doesn't show whether it is a placeholder. Months do, and CLDR asks for both at the same stage.
    catalogue = cldr.CldrCatalogue("price formats", cldr.months)
    uniforms_per_text = 2

    def source(self, tag: str) -> Source:
        source = super().source(tag)
        if not cldr.currency(expand_locale(tag).territory):
            raise InputError(f"{tag!r} names no country with a currency. Locales that work name one, as es_MX does.")
        return source

    def compose(self, code: str, uniforms: Uniforms, group: dict[str, str]) -> list[str]:
        from babel import Locale
        from babel.numbers import format_currency, get_currency_precision

        locale, currency = Locale.parse(code), cldr.currency(expand_locale(group["language"]).territory)
        assert currency is not None
        decimals = get_currency_precision(currency)
        lowest = 10 ** (2 + (4 * uniforms[:, 0]).astype(int))
        coins = lowest + (9 * lowest * uniforms[:, 1]).astype(int)
        with localcontext(Context(prec=28)):  # Babel rounds to the caller's precision.
            return [format_currency(Decimal(n).scaleb(-decimals), currency, locale=locale) for n in coins.tolist()]


@component
class RandomCurrencySymbol(ListedEntity):
    """Random signs of currencies in use, such as $, € and ₹.

    They are drawn uniformly from a model-written list. The interface follows text_sensitivity.
    """

    table = tuple("$£¥€֏؋৳฿៛₡₦₨₩₪₫₭₮₱₲₴₵₸₹₺₼₽₾﷼")


@component
class RandomCryptoCurrency(ListedEntity):
    """Random names of cryptocurrencies, such as Bitcoin.

    They are drawn uniformly from a model-written list. The interface follows text_sensitivity.
    """

    table = (
        *("Algorand", "Avalanche", "Bitcoin", "Bitcoin Cash", "Cardano", "Chainlink", "Cosmos", "Dai", "Dash"),
        *("Decred", "Dogecoin", "Ethereum", "Ethereum Classic", "Filecoin", "Hedera", "IOTA", "Litecoin", "Monero"),
        *("Namecoin", "Peercoin", "Polkadot", "Shiba Inu", "Solana", "Stellar", "Tether", "Tezos", "Toncoin"),
        *("TRON", "Uniswap", "USD Coin", "VeChain", "XRP", "Zcash"),
    )
