"""Names, places, dates and prices in the locales asked for."""
