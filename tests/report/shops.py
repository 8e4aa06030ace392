"""Made-up baskets for the tests of the report."""

import numpy as np
import pandas as pd

import workbench as wb


def noise(seed, n=3000, items=30, share=0.1):
    held = np.random.default_rng(seed).random((n, items)) < share
    return [[f"item {item}" for item in np.flatnonzero(row)] for row in held]


def planted():
    """A group of four, two substitutes, a pair seen twice, and a rule that needs both its items."""
    rng, baskets = np.random.default_rng(0), noise(0, share=0.2)
    for basket in baskets:
        if rng.random() < 0.1:
            basket += [item for item in ("flour", "eggs", "milk", "sugar") if rng.random() < 0.9]
        basket += [["tea"], ["coffee"], []][rng.integers(3)]
        if {"item 1", "item 2"} <= set(basket) or rng.random() < 0.03:
            basket.append("bag")
    baskets[0] += ["rare a", "rare b"]
    baskets[1] += ["rare a", "rare b"]
    return baskets


def sales():
    """Lines of a year's sales, with four pairs that go together and one that keeps apart.

    All buy gin with tonic, one wholesaler buys nails with glue, holly and ivy go together only late
    in the year, and the French pay postage and like brie. Sun hats and mittens are merely seasonal.
    """
    rng, baskets, lines = np.random.default_rng(0), noise(1, n=4000), []
    for order, basket in enumerate(baskets):
        day = order * 365 // len(baskets)
        customer = 0 if order % 80 == 0 else 1 + int(rng.integers(300))
        is_french = customer % 5 == 1
        basket += ["gin", "tonic"] * (rng.random() < 0.1)
        basket += ["nails", "glue"] * (customer == 0)
        basket += ["holly", "ivy"] * (day > 250 and rng.random() < 0.15)
        basket += ["sun hat" if 100 < day < 250 else "mittens"] * (rng.random() < 0.3)
        basket += ["postage"] * is_french
        basket += ["brie"] * (rng.random() < (0.5 if is_french else 0.05))
        basket += [item for item in ("gin", "tonic", "nails", "holly") if rng.random() < 0.02]
        date = pd.Timestamp("2025-01-01") + pd.Timedelta(days=day)
        country = "France" if is_french else "Wales"
        for item in set(basket):
            lines.append((order, item, date, customer, country, 20.0 if item == "gin" else 1.0))
    return pd.DataFrame(lines, columns=["order", "item", "date", "customer", "country", "price"])


def load_sales():
    return wb.load(sales(), basket="order", item="item", keep=True, price=True)


def row_of(table, *items):
    (row,) = table.index[table["itemset"] == tuple(sorted(items))]
    return table.loc[row]
