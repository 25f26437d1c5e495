"""Made-up headlines about made-up places."""

from random import Random

PLACES = ("Northport", "Eastvale", "Lakeside", "Old Harbour", "Westbridge", "Stonehill", "Fairmouth", "Redcliff")
# For each topic: who, what they do, and to what.
TOPICS = {
    "politics": (
        ("council", "mayor", "opposition", "coalition"),
        ("backs", "rejects", "delays", "rewrites", "defends"),
        ("housing plan", "new budget", "tram extension", "school reform", "parking fees", "late-night curfew"),
    ),
    "sport": (
        ("United", "Rovers", "rowing club", "under-21s"),
        ("win", "lose", "reach", "miss", "eye"),
        ("the cup final", "a tense derby", "the play-offs", "the league title", "the season opener"),
    ),
    "business": (
        ("shipyard", "brewery", "savings bank", "chip maker"),
        ("announces", "cancels", "weighs", "confirms"),
        ("300 new jobs", "a merger", "a price rise", "a second factory", "a four-day week"),
    ),
    "science": (
        ("researchers", "astronomers", "divers", "doctors"),
        ("find", "map", "study", "explain"),
        ("a sunken forest", "a rare comet", "ancient footprints", "the vanishing eels", "a sleep disorder"),
    ),
    "culture": (
        ("theatre", "museum", "film festival", "orchestra"),
        ("unveils", "revives", "drops", "celebrates"),
        ("a lost masterpiece", "its summer season", "a midnight premiere", "a disputed portrait"),
    ),
    "weather": (
        ("storm", "heatwave", "flood", "early snow"),
        ("closes", "threatens", "spares", "disrupts"),
        ("the coast road", "rail services", "the harvest", "primary schools", "the ferry link"),
    ),
}


def headline(topic: str, rng: Random) -> str:
    return " ".join(rng.choice(words) for words in (PLACES, *TOPICS[topic]))
