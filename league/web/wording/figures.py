"""Numbers as a reader writes them."""

MINUS = "−"


def number(value: float) -> str:
    """To two places, or to five where two would look like a half that then seems to round the wrong way."""
    places = 5 if round(value, 2) % 1 == 0.5 else 2
    text = f"{abs(value):.{places}f}".rstrip("0").rstrip(".")
    return MINUS + text if value < 0 and text != "0" else text


def signed(value: float) -> str:
    text = number(value)
    return f"+{text}" if value > 0 and text != "0" else text


def percent(fraction: float) -> str:
    return f"{number(round(100 * fraction, 1))}%"
