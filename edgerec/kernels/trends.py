"""The loops that a list's showing, or a click, runs for the trend scores. See features/position_bias."""

from edgerec.kernels.columns import Ints
from edgerec.kernels.ranking import Ranking


def trend(clicks: float, expected: float, k: float) -> float:
    """0.1 is 10 % more than an average article would get."""
    return (clicks + k) / (expected + k) - 1 if expected + k else 0.0


def count_entries(
    entry_of: dict[str, dict[int, int]], counts: list[int], rows: Ints, column: int, ids: list[str], cells: list[int]
) -> list[int]:
    """Adds 1 for each article in its cell, to `counts` and to a column of `rows`. Returns the places with no entry."""
    missing = []
    for place in range(len(ids)):
        entries = entry_of.get(ids[place])
        found = None if entries is None else entries.get(cells[place])
        if found is None:
            missing.append(place)
        else:
            entry = found
            counts[entry] += 1
            rows[4 * entry + column] += 1
    return missing


def add_to_scores(
    scores: dict[str, list[float]],
    ranking: Ranking,
    articles: list[int],
    rates: list[float],
    clicks: float,
    premium: float,
    video: float,
    k: float,
) -> None:
    """Each article gains these clicks, and as expected clicks its rate times the effects that apply to it."""
    table = ranking.articles
    for place in range(len(articles)):
        article, expected = articles[place], rates[place]
        expected *= (premium if table.is_premium[article] else 1) * (video if table.is_video[article] else 1)
        score = scores.get(table.ids[article])
        if score is None:
            score = scores[table.ids[article]] = [0.0, 0.0]
        own_clicks, own_expected = score[0], score[1]
        score[1] = own_expected = own_expected + expected
        if clicks:
            score[0] = own_clicks = own_clicks + clicks
        if own_expected:
            ranking.put(article, trend(own_clicks, own_expected, k))
