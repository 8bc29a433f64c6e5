"""Numbers as a reader writes them."""

MINUS = "−"


def number(value: float, places: int = 2) -> str:
    """With more places where these would look like a half, which might then seem to round the wrong way."""
    if round(value, places) % 1 == 0.5:
        places = 5
    text = f"{abs(value):.{places}f}".rstrip("0").rstrip(".")
    return MINUS + text if value < 0 and text != "0" else text


def signed(value: float) -> str:
    text = number(value)
    return f"+{text}" if value > 0 and text != "0" else text


def percent(fraction: float) -> str:
    return f"{number(round(100 * fraction, 1))}%"
